import { memoize } from '../../core/collections.ts';
import type { Problem } from '../../core/errors.ts';
import { truncate } from '../../core/text.ts';
import type { Evalset } from '../../evalsets/case.ts';
import { findEvalsets } from '../../evalsets/discover.ts';
import { words } from '../../scoring/tokenize.ts';
import type { Skill } from '../../skills/skill.ts';
import type { SkillsState } from '../../skills/state.ts';

/** A shorter query is a keyword, which a description has every right to hold. */
const MIN_PASTED_WORDS = 3;

const spaced = (tokens: Iterable<string>): string => ` ${[...tokens].join(' ')} `;

/** Queries that stand word for word in the description, and so test nothing but copying. */
function pastedQueries(state: SkillsState, { cases, skill: owner, file }: Evalset): Problem[] {
  const descriptionOf = memoize((name: string) => spaced(words(state.find(name)?.description ?? '')));
  return cases.flatMap((testCase): Problem[] => {
    const name = testCase.skill ?? owner;
    if (testCase.type !== 'trigger' || testCase.unfinished || !name) return [];
    const query = [...words(testCase.query)];
    if (query.length < MIN_PASTED_WORDS || !descriptionOf(name).includes(spaced(query))) return [];
    const message = `The test query "${truncate(testCase.query, 60)}" is pasted into the description of ${name}.`;
    const hint =
      'Reword one of them, so that the case shows how the description does on words that it lacks.';
    return [{ severity: 'warning', code: 'QUERY_IN_DESCRIPTION', message, hint, file }];
  });
}

/** `only` narrows it to these skills' evalsets. */
export function evalsetProblems(state: SkillsState, only?: readonly Skill[]): Problem[] {
  const { root, config } = state.project;
  const { evalsets, problems } = findEvalsets(root, state.list(), {
    only: only && new Set(only.map(({ name }) => name)),
    tokenizer: config.tokenizer,
  });
  return [
    ...problems,
    ...evalsets.flatMap((evalset) => [...evalset.problems, ...pastedQueries(state, evalset)]),
  ];
}
