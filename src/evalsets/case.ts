import type { Problem } from '../core/errors.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { ExpectedCall, RougeVariant, TrajectoryMatch } from '../scoring/types.ts';

export type CaseKind = 'unit' | 'trigger';

export interface Rubric {
  id: string;
  text: string;
  /** What the judge looks at: the reply, one turn's tool calls, or the whole conversation. */
  subject: 'response' | 'tool_use' | 'trajectory';
}

/** The id of the rubric that asks whether the skill was used at all. */
export const SKILL_USED = 'skill';

export interface JudgeOptions {
  model?: string;
  samples?: number;
}

/** A TypeScript module of the user's. `file` is absolute. */
export interface UserFunction {
  file: string;
  export: string;
}

/** Something that must hold of an outcome. `type` is also its name in reports. */
export type Check =
  | { type: 'equals'; value: string }
  | { type: 'contains' | 'not_contains'; values: string[] }
  | { type: 'regex'; pattern: string; flags: string }
  | { type: 'json'; subset: Json }
  | { type: 'schema'; schema: JsonObject }
  | { type: 'rouge'; reference: string; threshold: number; variant: RougeVariant; tokenizer?: string }
  | { type: 'state'; subset: JsonObject }
  | { type: 'final_session_state'; state: JsonObject }
  | { type: 'error'; text: string }
  | { type: 'exit_code'; code: number }
  | { type: 'tools'; calls: ExpectedCall[]; match: TrajectoryMatch; ignoreArgs: boolean }
  | { type: 'rubric'; rubrics: Rubric[]; judge: JudgeOptions }
  | { type: 'custom'; fn: UserFunction };

/** A criterion of an ADK config: scored on each turn, and passed when the mean reaches the threshold. */
export type Metric = { name: string; threshold: number } & (
  | { type: 'trajectory'; match: TrajectoryMatch; ignoreArgs: boolean }
  | { type: 'response_match'; tokenizer?: string }
  | { type: 'judged_match'; judge: JudgeOptions }
  | { type: 'rubrics'; subject: Rubric['subject']; rubrics: Rubric[]; judge: JudgeOptions }
  | { type: 'hallucinations'; intermediate: boolean; judge: JudgeOptions }
  | { type: 'custom'; fn: UserFunction }
);

export interface Turn {
  prompt: string;
  /** Checks of this turn alone. */
  checks: Check[];
  /** What the metrics compare this turn with. */
  reference?: string;
  expectedCalls?: ExpectedCall[];
  rubrics?: Rubric[];
}

/** A conversation that a model plays the user's side of. */
export interface Scenario {
  startingPrompt: string;
  plan: string;
  persona?: string;
  model?: string;
  maxTurns: number;
}

/** A result to give a tool call in place of running it. With `args`, it is preferred for an equal call. */
export interface Mock {
  tool: string;
  args?: JsonObject;
  result: string;
}

interface CaseBase {
  /** Unique in its file. Where the file gives none, it is derived from the content, so edits elsewhere keep it. */
  id: string;
  /** Overrides the evalset's skill, in files that route queries among several. */
  skill?: string;
  /** Why the case is not fit to count yet: a scaffold's placeholder, or a harvested case under review. It fails. */
  unfinished?: string;
  /** Why the case cannot be run, such as a missing fixture. Its status is `error`. */
  unrunnable?: string;
}

export interface TriggerCase extends CaseBase {
  type: 'trigger';
  query: string;
  /** False means "not this skill". In a case that belongs to no skill, it means "no skill at all". */
  shouldTrigger: boolean;
}

/** Calls a function skill directly. */
export interface DirectCase extends CaseBase {
  type: 'direct';
  input: JsonObject;
  state: JsonObject;
  checks: Check[];
}

/** Talks to an agent that has the skill. */
export interface ConversationCase extends CaseBase {
  type: 'conversation';
  /** Empty when there is a scenario. */
  turns: Turn[];
  scenario?: Scenario;
  state: JsonObject;
  /** Checks of the last reply, the final state, and the tool calls of all turns. */
  checks: Check[];
  metrics: Metric[];
  /** Rubrics of this case, for the `rubrics` metrics. */
  rubrics: Rubric[];
  mocks: Mock[];
  /** Present when the agent works in a fresh folder. `from` is absolute; `to` is relative to that folder. */
  workspace?: { files: { from: string; to: string }[] };
  /** For an agent behind ADK's API server. */
  session?: { appName?: string; userId?: string };
}

/** Runs one of the skill's scripts with fixed arguments. `script` is relative to the skill. */
export interface ScriptCase extends CaseBase {
  type: 'script';
  script: string;
  args: string[];
  checks: Check[];
}

export type UnitCase = DirectCase | ConversationCase | ScriptCase;
export type Case = TriggerCase | UnitCase;

export interface Evalset {
  /** Absolute. */
  file: string;
  dialect: string;
  /** The skill that the file names, or that its folder belongs to. */
  skill?: string;
  cases: Case[];
  /** The share of cases that must pass. */
  thresholds: Record<CaseKind, number>;
  /** From its config. */
  trials?: number;
  /** Absolute paths of all else that its verdicts depend on: config, fixtures, custom modules. */
  inputs: string[];
  /** Faults that leave the cases readable, such as a missing fixture or a metric that cannot be run. */
  problems: Problem[];
}

export function kindOf(testCase: Case): CaseKind {
  return testCase.type === 'trigger' ? 'trigger' : 'unit';
}
