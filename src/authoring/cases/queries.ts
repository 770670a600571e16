import * as z from 'zod';
import { EddError } from '../../core/errors.ts';
import { hash } from '../../core/hash.ts';
import type { Plan } from '../../evals/plan.ts';
import type { TriggerCaseInput } from '../../evalsets/form.ts';
import { foldQuery } from '../../evalsets/identity.ts';
import type { Skill } from '../../skills/skill.ts';
import { ask, type Writer } from '../ask.ts';
import { neighboursOf, triggerCases } from '../neighbours.ts';

export const DEFAULT_COUNT = 8;
const MAX_KNOWN_SHOWN = 100;

const Queries = z.array(z.string().trim().min(1).max(2000)).min(1);
const Reply = z.strictObject({ positives: Queries, negatives: Queries });

export interface QueryRequest {
  /** Positives, and as many negatives, for each language. */
  count?: number;
  /** BCP 47 tags. By default, the language of the description. */
  languages?: readonly string[];
}

/** The English name of a language tag. */
export function languageName(tag: string): string {
  const wellFormed = /^[a-z]{2,3}(-[a-z]{4})?(-([a-z]{2}|\d{3}))?$/i.test(tag);
  const name = wellFormed && new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(tag);
  if (name) return name;
  throw new EddError('UNKNOWN_LANGUAGE', `"${tag}" is not a language code.`, {
    hint: 'Give codes such as ja,zh,pt-BR.',
  });
}

/** New trigger cases, model-labelled. `project` is the plan of every skill. */
export async function writeQueries(
  writer: Writer,
  skill: Pick<Skill, 'name' | 'description'>,
  project: Plan,
  { count = DEFAULT_COUNT, languages }: QueryRequest = {},
): Promise<TriggerCaseInput[]> {
  const { name, description } = skill;
  const all = triggerCases(project);
  const own = all.filter((planned) => planned.skill === name).map(({ testCase }) => testCase);
  const data = {
    skill: { name, description },
    neighbours: neighboursOf(skill, project),
    known: own
      .slice(-MAX_KNOWN_SHOWN)
      .map(({ query, shouldTrigger }) => ({ query, should_trigger: shouldTrigger })),
    count,
  };
  const replies = await Promise.all(
    (languages?.map(languageName) ?? [undefined]).map((language) =>
      ask(writer, 'queries', { ...data, language }, Reply),
    ),
  );

  const seen = new Set(own.map(({ query }) => foldQuery(query)));
  const owned = all.flatMap(({ testCase }) => (testCase.shouldTrigger ? testCase.query : []));
  function side(key: 'positives' | 'negatives', contradicting: string[]): TriggerCaseInput[] {
    const barred = new Set(contradicting.map(foldQuery));
    const isNew = (query: string): boolean => {
      const folded = foldQuery(query);
      return !barred.has(folded) && !seen.has(folded) && Boolean(seen.add(folded));
    };
    return replies
      .flatMap((reply) => reply[key].filter(isNew).slice(0, count))
      .map((query) => ({
        id: `${key === 'positives' ? 'fires' : 'stays-out'}-${hash(query).slice(0, 6)}`,
        query,
        should_trigger: key === 'positives',
        labelled_by: 'model',
      }));
  }
  return [
    ...side('positives', [...owned, ...replies.flatMap(({ negatives }) => negatives)]),
    ...side(
      'negatives',
      replies.flatMap(({ positives }) => positives),
    ),
  ];
}
