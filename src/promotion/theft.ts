import { hashListing } from '../agents/catalogue.ts';
import { truncate } from '../core/text.ts';
import type { PlannedCase } from '../evals/plan.ts';
import type { CaseResult } from '../evals/results.ts';
import { trialRule } from '../evals/run-settings.ts';
import { OFFLINE } from '../models/ids.ts';
import { type Hearing, type Objection, runQuietly } from './candidate.ts';

/** Fewer fresh trials than this could not tell a theft from noise. */
const MIN_CONFIRMING_TRIALS = 3;

function caseKey({ skill, evalset, id }: Pick<CaseResult, 'skill' | 'evalset' | 'id'>): string {
  return JSON.stringify([skill, evalset, id]);
}

function isSuspect({ status, selected, trials = [] }: CaseResult, thief: string): boolean {
  return status === 'failed'
    ? trials.some((trial) => trial.selected?.includes(thief))
    : Boolean(selected?.includes(thief));
}

function undecided(skill: string, { skill: owner, reason }: CaseResult): Objection {
  const message = `It could not be tested against ${owner}'s queries. ${reason?.message}`;
  return { skill, code: reason?.code ?? 'NO_VERDICT', message, hint: reason?.hint, incomplete: true };
}

/** The skills that `name` has not yet been tested beside, as both now describe themselves. */
function strangersTo(name: string, { catalogue, evaluator: { state } }: Hearing): Set<string | null> {
  const evidence = state.record(name)?.evidence;
  const before = evidence && evidence.model !== OFFLINE ? state.catalogueOf(evidence) : {};
  const changed = catalogue.filter((listing) => before[listing.name] !== hashListing(listing));
  const isNew = changed.some((listing) => listing.name === name);
  return new Set(
    (isNew ? catalogue : changed).flatMap((listing) => (listing.name === name ? [] : listing.name)),
  );
}

/**
 * The queries that `thief` takes from its neighbours: it was chosen for them in `results`, fresh trials
 * choose it again, and without it in the catalogue their owner gets them.
 */
export async function findThefts(
  hearing: Hearing,
  thief: string,
  results: readonly CaseResult[],
): Promise<Objection[]> {
  if (results.length === 0) return [];
  const strangers = strangersTo(thief, hearing);
  const atStake = results.filter(({ skill, should_trigger }) => should_trigger && strangers.has(skill));
  const lost = atStake.find(({ status }) => status === 'error');
  const casesOf = (some: readonly CaseResult[]): PlannedCase[] => {
    const keys = new Set(some.map(caseKey));
    return keys.size > 0
      ? hearing.cases.filter((each) => keys.has(caseKey({ ...each, id: each.testCase.id })))
      : [];
  };

  const suspects = casesOf(atStake.filter((result) => isSuspect(result, thief)));
  if (!suspects[0]) return lost ? [undecided(thief, lost)] : [];
  const { trials } = trialRule(suspects[0], hearing.options, hearing.evaluator.state.project.config);
  const again = await runQuietly(hearing, suspects, {
    round: 'confirm',
    repeat: Math.max(trials, MIN_CONFIRMING_TRIALS),
  });
  const confirmed = again.cases.filter(({ selected }) => selected?.includes(thief));
  const catalogue = hearing.catalogue.filter(({ name }) => name !== thief);
  const without =
    confirmed.length > 0 ? (await runQuietly(hearing, casesOf(confirmed), { catalogue })).cases : [];

  const thefts = without
    .filter(({ status }) => status === 'passed')
    .map(
      ({ skill, evalset, id, input }): Objection => ({
        skill: thief,
        code: 'TAKES_QUERY',
        message: `${thief} takes ${JSON.stringify(truncate(input, 200))} from ${skill} (${evalset}:${id}).`,
      }),
    );
  const last = thefts.at(-1);
  if (last)
    last.hint = `Narrow its description, or say there what it is not for. edd optimize ${thief} can find the phrase at fault.`;
  const unanswered = lost ?? [...again.cases, ...without].find(({ status }) => status === 'error');
  return thefts.length === 0 && unanswered ? [undecided(thief, unanswered)] : thefts;
}
