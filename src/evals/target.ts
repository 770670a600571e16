import type { JsonObject } from '../core/json.ts';
import type { Recorder } from '../core/timeline.ts';
import type { ConversationCase } from '../evalsets/case.ts';
import type { ModelSource, ToolDeclaration } from '../models/model.ts';

/** What happened in one turn of a conversation. */
export interface TurnOutcome {
  prompt: string;
  reply: string;
  calls: { name: string; args: JsonObject; result?: string }[];
  /** What the agent said before its reply, between tool calls. */
  intermediate: string[];
  /** The state after this turn, where the target can tell. */
  state?: JsonObject;
}

/** All that checks and judges may look at. */
export interface Outcome {
  /** The skill's result, the last reply, or a script's standard output. */
  output: string;
  /** The message, if the skill threw or refused its input. */
  error?: string;
  /** The code hung, exited or crashed, or the agent never replied. Nothing is checked then. */
  crashed?: string;
  exitCode?: number;
  state: JsonObject;
  turns: TurnOutcome[];
  /** Files made or changed in the workspace. A binary file has no `text`. */
  files?: { path: string; bytes: number; text?: string }[];
  /** What the agent was told and given, where that is known. */
  agent?: { instructions: string; tools: ToolDeclaration[] };
}

/** What one trial of one case runs with. */
export interface CaseContext {
  /** These models count towards the case's usage, and key the cache by its trial. */
  models: ModelSource;
  record: Recorder;
  signal: AbortSignal;
}

export interface Conversation {
  send(prompt: string): Promise<TurnOutcome>;
  /** Called once, even after a failure, and frees what the conversation held. */
  end(): Promise<Pick<Outcome, 'state' | 'error' | 'files' | 'agent'>>;
}

/**
 * An agent that conversation cases are run against. A rejection with an `incomplete` error makes the
 * case an `error`; any other `EddError` is the agent's own failure.
 */
export interface Target {
  /** False for an agent that brings its own model, and so still runs when edd is `offline`. */
  usesModel: boolean;
  /** The model that answers, where that is not the run's. */
  model?: string;
  start(testCase: ConversationCase, context: CaseContext): Promise<Conversation>;
}
