// What the dashboard's own routes send. The browser's code imports this, so it imports only types.
import type { JsonObject } from '../../core/json.ts';
import type { Usage } from '../../core/usage.ts';
import type { CaseResult, RunReport, Tally } from '../../evals/results.ts';
import type { SkillDetail, SkillOverview } from '../../promotion/overview.ts';
import type { Promotion } from '../../promotion/promote-skills.ts';
import type { WireFailure } from '../../runtime/wire.ts';

/** The runs that each skill of a list comes with. */
export const LISTED_RUNS = 16;

export interface SkillList {
  skills: SkillOverview[];
  problems: WireFailure[];
}

export interface SkillPage extends Omit<SkillDetail, 'warnings'> {
  warnings: WireFailure[];
  /** The agents whose files name it. */
  agents: string[];
}

export interface SkillCall {
  output?: string;
  error?: WireFailure;
  state: JsonObject;
  printed: string;
  duration_ms: number;
  usage: Usage;
}

/** An eval or a promotion that a page started. */
export interface Job {
  id: string;
  action: 'eval' | 'promote';
  /** Absent when every skill is evaluated. */
  skill?: string;
  status: 'running' | 'cancelled' | RunReport['status'];
  run_id?: string;
  planned: number;
  summary: Tally;
  usage: Usage;
  /** The first few cases that failed or got no verdict. */
  faults: (Pick<CaseResult, 'skill' | 'evalset' | 'id' | 'status'> & { reason: string })[];
  notice?: string;
  promotion?: Promotion;
  error?: WireFailure;
}

export interface ProjectInfo {
  name: string;
  model: string;
  /** The latest. */
  job: Job | null;
}
