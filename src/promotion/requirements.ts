// What a tier asks that can be told without running anything.

import type { Problem } from '../core/errors.ts';
import { sortedKeys } from '../core/json.ts';
import { locatedMessage } from '../core/places.ts';
import { plural, shellQuote } from '../core/text.ts';
import { inputOf } from '../evals/plan.ts';
import type { Case } from '../evalsets/case.ts';
import { foldQuery } from '../evalsets/identity.ts';
import type { SkillsState } from '../skills/state.ts';
import type { Candidate, Objection } from './candidate.ts';
import { lintFolders } from './lint/lint.ts';

const MIN_QUERIES = 3;
const TIER_2_UNIT_CASES = 20;

function questionOf(testCase: Case): string {
  if (testCase.type === 'trigger') return foldQuery(testCase.query);
  const setting =
    testCase.type === 'conversation' ? [testCase.mocks, testCase.workspace, testCase.scenario] : [];
  const asked = testCase.type === 'direct' ? testCase.input : inputOf(testCase);
  return JSON.stringify([asked, 'state' in testCase && testCase.state, setting], sortedKeys);
}

function shortOfCases({ skill, tier, cases }: Pick<Candidate, 'skill' | 'tier' | 'cases'>): Objection[] {
  // A copy of a case is no more evidence than the case.
  const distinct = (counts: (testCase: Case) => boolean): number =>
    new Set(
      cases.flatMap(({ testCase }) =>
        counts(testCase) && !testCase.unfinished ? [questionOf(testCase)] : [],
      ),
    ).size;
  const queries = (positive: boolean): number =>
    distinct((each) => each.type === 'trigger' && each.shouldTrigger === positive);
  const units = distinct(({ type }) => type !== 'trigger');
  const wanted: [have: number, need: number, noun: string, nouns: string][] = [
    [queries(true), MIN_QUERIES, 'query that should trigger it', 'queries that should trigger it'],
    [queries(false), MIN_QUERIES, 'query that should not', 'queries that should not trigger it'],
    [units, tier >= 2 ? TIER_2_UNIT_CASES : Number(skill.kind === 'function'), 'unit case', 'unit cases'],
  ];
  const objections: Objection[] = wanted
    .filter(([have, need]) => have < need)
    .map(([have, need, noun, nouns]) => ({
      skill: skill.name,
      code: 'TOO_FEW_CASES',
      message: `Tier ${tier} needs ${plural(need, noun, nouns)}, and it has ${have}.`,
    }));
  const last = objections.at(-1);
  if (last)
    last.hint = `Copies count once. Add more under evalsets/${skill.name}/, or have a model draft them: edd cases ${shellQuote(skill.name)}`;

  const unready = cases.filter(({ testCase }) => testCase.unfinished ?? testCase.unrunnable);
  const [first] = unready;
  if (!first) return objections;
  const why = first.testCase.unfinished ?? first.testCase.unrunnable;
  const message = `${plural(unready.length, 'case')} cannot pass yet, such as ${first.evalset}:${first.testCase.id}. ${why}`;
  return [{ skill: skill.name, code: 'UNFINISHED', message }, ...objections];
}

export function objectionOf(skill: string, problem: Problem): Objection {
  return { skill, code: problem.code, message: locatedMessage(problem), hint: problem.hint };
}

/** What stands between a skill and a tier before any case is run. */
export function unmetRequirements(
  state: SkillsState,
  candidate: Pick<Candidate, 'skill' | 'tier' | 'cases'>,
): Objection[] {
  const { skill } = candidate;
  const evalsets = new Set(candidate.cases.map(({ source }) => source));
  const lint = [...lintFolders(state, [skill]), ...[...evalsets].flatMap(({ problems }) => problems)]
    // Clients define fields of their own, and a skill may need them.
    .filter(({ severity, code }) => severity === 'error' && code !== 'UNKNOWN_FIELD')
    .map((problem) => objectionOf(skill.name, problem));
  return [...lint, ...shortOfCases(candidate)];
}
