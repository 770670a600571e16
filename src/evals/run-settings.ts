import type { Listing } from '../agents/catalogue.ts';
import type { Config } from '../core/config.ts';
import type { PlannedCase } from './plan.ts';
import type { Target } from './target.ts';
import { DEFAULT_TRIALS, type TrialRule } from './trigger-case.ts';

/** How a plan's cases are run. */
export interface RunSettings {
  /** Trials of each trigger query. A majority decides. */
  trials?: number;
  /** Runs each case that asks a model this many times. All must pass. */
  repeat?: number;
  /** The model that judges, whatever an evalset names. */
  judge?: string;
  /** Also runs each conversation without its skill. */
  baseline?: boolean;
  /** Cuts the catalogue of trigger trials to this many characters. */
  listingBudget?: number;
  /** The agent that conversations are held with. By default, a plain one that has the catalogue. */
  target?: Target;
  /** Stands in for the plan's skills as they describe themselves. */
  catalogue?: readonly Listing[];
  /** Gives the run's requests cache keys of their own. */
  round?: string;
  /** Asks the model even where the cache has a reply. */
  fresh?: boolean;
}

export function trialRule(
  { source }: PlannedCase,
  { trials, repeat }: RunSettings,
  config: Config,
): TrialRule {
  if (repeat) return { trials: repeat, unanimous: true };
  return { trials: trials ?? source.trials ?? config.trials ?? DEFAULT_TRIALS, unanimous: false };
}
