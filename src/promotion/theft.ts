import { truncate } from '../core/text.ts';
import type { PlannedCase } from '../evals/plan.ts';
import type { CaseResult } from '../evals/results.ts';
import { trialRule } from '../evals/run-settings.ts';
import { type Hearing, type Objection, runQuietly } from './candidate.ts';

/** Fewer fresh trials than this could not tell a theft from noise. */
const MIN_CONFIRMING_TRIALS = 3;

function caseKey({ skill, evalset, id }: Pick<CaseResult, 'skill' | 'evalset' | 'id'>): string {
  return JSON.stringify([skill, evalset, id]);
}

function isSuspect(
  { skill, should_trigger, status, selected, trials = [] }: CaseResult,
  thief: string,
): boolean {
  if (!should_trigger || skill === thief) return false;
  return status === 'failed'
    ? trials.some((trial) => trial.selected?.includes(thief))
    : Boolean(selected?.includes(thief));
}

export function undecided(skill: string, { skill: owner, reason }: CaseResult): Objection {
  const message = `It could not be tested against ${owner}'s queries. ${reason?.message}`;
  return { skill, code: reason?.code ?? 'NO_VERDICT', message, hint: reason?.hint, incomplete: true };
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
  const planned = new Map(hearing.cases.map((each) => [caseKey({ ...each, id: each.testCase.id }), each]));
  const casesOf = (some: readonly CaseResult[]): PlannedCase[] =>
    some.map((result) => planned.get(caseKey(result)) as PlannedCase);

  const suspects = casesOf(results.filter((result) => isSuspect(result, thief)));
  if (!suspects[0]) return [];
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
  const unanswered = [...again.cases, ...without].find(({ status }) => status === 'error');
  return thefts.length === 0 && unanswered ? [undecided(thief, unanswered)] : thefts;
}
