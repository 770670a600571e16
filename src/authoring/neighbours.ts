import { groupBy } from '../core/collections.ts';
import type { Plan, PlannedCase } from '../evals/plan.ts';
import type { TriggerCase } from '../evalsets/case.ts';
import { tokenize } from '../scoring/tokenize.ts';
import type { Skill } from '../skills/skill.ts';

/** What a model is told of another skill. */
export interface Neighbour {
  name: string;
  description: string;
  queries: string[];
}

const MAX_NEIGHBOURS = 8;
const QUERIES_EACH = 3;

/** The `limit` items that share most words with `text`, most alike first. */
export function mostAlike<T>(
  text: string,
  items: readonly T[],
  textOf: (item: T) => string,
  limit: number,
): T[] {
  const wanted = new Set(tokenize(text));
  const likeness = (item: T): number => {
    const own = [...new Set(tokenize(textOf(item)))];
    return own.filter((word) => wanted.has(word)).length / Math.sqrt(own.length || 1);
  };
  return items
    .map((item) => ({ item, score: likeness(item) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ item }) => item);
}

/** The trigger cases that are fit to count. */
export function triggerCases({ cases }: Plan): PlannedCase<TriggerCase>[] {
  return cases.filter(
    (planned): planned is PlannedCase<TriggerCase> =>
      planned.testCase.type === 'trigger' && !planned.testCase.unfinished,
  );
}

/** The skills that one is most likely to be confused with. */
export function neighboursOf(skill: Pick<Skill, 'name' | 'description'>, project: Plan): Neighbour[] {
  const positives = groupBy(
    triggerCases(project).filter(({ testCase }) => testCase.shouldTrigger),
    (planned) => planned.skill,
  );
  const others = project.skills.filter(({ name }) => name !== skill.name);
  const textOf = ({ name, description }: typeof skill): string => `${name} ${description}`;
  return mostAlike(textOf(skill), others, textOf, MAX_NEIGHBOURS).map(({ name, description }) => ({
    name,
    description,
    queries: (positives.get(name) ?? []).slice(0, QUERIES_EACH).map(({ testCase }) => testCase.query),
  }));
}
