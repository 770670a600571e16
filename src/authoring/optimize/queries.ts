import type { Plan, PlannedCase } from '../../evals/plan.ts';
import type { TriggerCase } from '../../evalsets/case.ts';
import { foldQuery } from '../../evalsets/identity.ts';
import { triggerCases } from '../neighbours.ts';

/** A query as a test of one skill's description. */
export interface Query {
  text: string;
  /** The skill that should get it: this one, a neighbour, or none that is known. */
  owner?: string;
  /** A neighbour's positive is put as a negative of the skill. */
  planned: PlannedCase<TriggerCase>;
}

export function isPositive({ planned }: Query): boolean {
  return planned.testCase.shouldTrigger;
}

export function isNeighbours(query: Query): boolean {
  return query.owner !== undefined && !isPositive(query);
}

/** A skill's own queries and its neighbours' positives, each once. A query that both claim is the skill's. */
export function queriesFor(skill: string, project: Plan): Query[] {
  const cases = triggerCases(project);
  const names = new Set(project.skills.map(({ name }) => name));
  const own = (wanted: boolean): PlannedCase<TriggerCase>[] =>
    cases.filter((planned) => planned.skill === skill && planned.testCase.shouldTrigger === wanted);
  const neighbours = cases.filter(
    (planned) => planned.testCase.shouldTrigger && names.has(planned.skill ?? ''),
  );
  const queries = new Map<string, Query>();
  for (const planned of [...own(true), ...neighbours, ...own(false)]) {
    const { query: text, shouldTrigger } = planned.testCase;
    const key = foldQuery(text);
    if (queries.has(key)) continue;
    const testCase = { ...planned.testCase, shouldTrigger: shouldTrigger && planned.skill === skill };
    const owner = shouldTrigger ? (planned.skill as string) : undefined;
    queries.set(key, { text, owner, planned: { ...planned, skill, testCase } });
  }
  return [...queries.values()];
}
