import type { Listing } from '../../agents/catalogue.ts';
import type { SkillsState } from '../../skills/state.ts';
import type { Answers, Bench } from './bench.ts';
import { isNeighbours, isPositive, type Query } from './queries.ts';

/** A theft, and the catalogue in which it was seen. */
export interface Suspicion {
  query: Query;
  thief: string;
  catalogue: readonly Listing[];
}

interface Scene {
  skill: string;
  state: SkillsState;
  catalogue: readonly Listing[];
  queries: readonly Query[];
  /** For the queries that rewrites are scored on. */
  baseline: Answers;
}

function suspicionsIn(answers: Answers, skill: string, catalogue: readonly Listing[]): Suspicion[] {
  return [...answers].flatMap(([query, { status, selected }]) => {
    if (status !== 'failed' || query.owner === undefined) return [];
    return (isPositive(query) ? (selected ?? []) : [skill]).map((thief) => ({ query, thief, catalogue }));
  });
}

/**
 * The queries that a skill takes from a neighbour, and those that a neighbour takes from it. Beyond `baseline`
 * it looks only where an eval or a promotion has asked already, since a large catalogue is dear to ask again.
 */
export async function findSuspicions(
  bench: Bench,
  { skill, state, catalogue, queries, baseline }: Scene,
): Promise<Suspicion[]> {
  const found = suspicionsIn(baseline, skill, catalogue);
  const unsuspected = (): Query[] => {
    const suspected = new Set(found.map(({ query }) => query));
    return queries.filter((query) => isNeighbours(query) && !suspected.has(query));
  };
  async function look(some: Query[], among: readonly Listing[]): Promise<void> {
    found.push(...suspicionsIn(await bench.route(bench.cached(some, among), among), skill, among));
  }
  await look(
    unsuspected().filter((query) => !baseline.has(query)),
    catalogue,
  );

  // Promotion puts a skill among the mounted ones alone, where it may take a query that a draft gets otherwise.
  const names = new Set([skill, ...state.mounted().map(({ name }) => name)]);
  const mounted = catalogue.filter(({ name }) => names.has(name));
  if (mounted.length < catalogue.length)
    await look(
      unsuspected().filter(({ owner }) => names.has(owner as string)),
      mounted,
    );
  return found;
}
