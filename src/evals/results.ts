// What a run leaves behind. These are the journal's and `--json`'s own shapes, hence snake_case.
import type { Problem } from '../core/errors.ts';
import type { TimelineEvent } from '../core/timeline.ts';
import type { Usage } from '../core/usage.ts';
import type { CaseKind } from '../evalsets/case.ts';
import type { Interval } from '../scoring/types.ts';

/** `error` means that no verdict could be had. It is never a pass, nor the skill's failure. */
export type CaseStatus = 'passed' | 'failed' | 'error' | 'skipped';

export interface CheckResult {
  name: string;
  passed: boolean;
  /** From 0 to 1. */
  score: number;
  /** One or two sentences on why; for a judge, its evidence. */
  detail: string;
  /** Given on a failure that a difference can explain. */
  expected?: string;
  actual?: string;
}

export interface Trial {
  passed: boolean;
  /** For a trigger trial, the skills that the model chose. */
  selected?: string[];
}

export interface CaseResult {
  /** Null when the case belongs to no skill. */
  skill: string | null;
  /** The file, relative to the project. */
  evalset: string;
  id: string;
  kind: CaseKind;
  status: CaseStatus;
  /** The query, the prompt, or the arguments as JSON. */
  input: string;
  output: string | null;
  /** For a trigger case, the skills that most trials chose. */
  selected: string[] | null;
  should_trigger?: boolean;
  checks: CheckResult[];
  /** Why the case is `error` or `skipped`. */
  reason?: { code: string; message: string; hint?: string };
  /** What the offline keyword screen suspects. Never a verdict. */
  hint?: string;
  /** The trials that got an answer, when the case can have several. */
  trials?: Trial[];
  /** The same case without the skill, under `--baseline`. */
  baseline?: { status: CaseStatus; checks: CheckResult[] };
  /** Under `--listing-budget`: this case fails, yet passes with the whole catalogue. */
  lost_to_budget?: boolean;
  duration_ms: number;
  usage?: Usage;
  timeline?: TimelineEvent[];
}

export interface Tally {
  total: number;
  passed: number;
  failed: number;
  errors: number;
  skipped: number;
}

/** A pass rate over the cases that have a verdict. The interval is over cases, never over trials. */
export interface Rate {
  passed: number;
  of: number;
  interval: Interval;
}

/** The cases of one kind, for one skill, in one file: the unit that passes or fails. */
export interface PlannedEvalset {
  skill: string | null;
  evalset: string;
  kind: CaseKind;
  threshold: number;
  /** Its cases in all shards together, so that a part is never judged as the whole. Unit cases count as positives. */
  size?: { positives: number; negatives: number };
}

export interface EvalsetResult extends PlannedEvalset {
  status: CaseStatus;
  summary: Tally;
  accuracy?: Rate;
  /** For triggers: the positives, and the negatives. */
  recall?: Rate;
  specificity?: Rate;
  /** The chance that k fresh trials of a case all pass, when every case ran at least k. */
  pass_k?: { k: number; value: number };
}

export interface Routing {
  /** Whose positive queries went where. `selected` is null where no skill was chosen. */
  cells: { owner: string; selected: string | null; count: number }[];
  /** Trigger results by the writing system of the query. */
  scripts: ({ script: string } & Rate)[];
}

export interface BaselineResult {
  skill: string;
  with_skill: Rate;
  without_skill: Rate;
  /** Checks that pass in both arms, and so say nothing about the skill. */
  pass_either_way: { evalset: string; id: string; check: string }[];
}

/** What is known of a run when it starts. */
export interface RunHeader {
  version: 1;
  /** Sorts by time. */
  id: string;
  started_at: string;
  model: string;
  /** How many cases this run set out to do. */
  planned: number;
  evalsets: PlannedEvalset[];
  /** `plan` is a hash of the whole plan, equal in all shards of it. */
  shard?: { index: number; count: number; plan: string };
  /** The git ref of `--changed`. Only such a run may rightly have no cases. */
  changed_since?: string;
  listing?: { budget: number; cut: string[] };
  /** Flags that a case's rerun needs to be the same, such as `--model`. */
  rerun_flags: string[];
  problems: Problem[];
}

/** What is known only at its end. A run that was killed has none. */
export interface RunFooter {
  duration_ms: number;
  usage: Usage;
  model_versions: string[];
  interrupted?: boolean;
}

export interface RunReport extends Omit<RunHeader, 'evalsets'>, RunFooter {
  status: 'passed' | 'failed' | 'error';
  summary: Tally;
  evalsets: EvalsetResult[];
  skills: { name: string; summary: Tally; usage: Usage }[];
  /** Cases whose trials disagreed. */
  flaky: Pick<CaseResult, 'skill' | 'evalset' | 'id'>[];
  routing?: Routing;
  baselines?: BaselineResult[];
  cases: CaseResult[];
}

/** Optional hooks over a run. */
export interface Reporter {
  onStart?(header: RunHeader): void;
  onCase?(result: CaseResult): void;
  /** Something that the user should see now, such as a wait for a retry. */
  onNotice?(message: string): void;
  onEnd?(report: RunReport): void | Promise<void>;
}
