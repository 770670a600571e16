import { memoize } from '../../core/collections.ts';
import { hasErrors, type Problem, toProblem } from '../../core/errors.ts';
import { inspectGenerated } from '../../skills/design/drift.ts';
import type { Skill } from '../../skills/skill.ts';
import type { SkillsState } from '../../skills/state.ts';
import { duplicateDescriptions, listingProblems } from './catalogue.ts';
import { metadataProblems } from './code.ts';
import { dependencyProblems } from './dependencies.ts';
import { evalsetProblems } from './evalsets.ts';
import { generatedFileProblems } from './generated.ts';
import { leftOutProblems } from './left-out.ts';
import { deadLinks } from './links.ts';
import { placeholderProblems } from './placeholders.ts';
import { secretProblems } from './secrets.ts';
import { standardProblems } from './standard.ts';

/** Loading warns of frontmatter that the standard refuses, so one of the two reports is enough. */
function documentProblems(skill: Skill): Problem[] {
  if (hasErrors(skill.problems)) return skill.problems;
  const problems = standardProblems(skill);
  return hasErrors(problems) ? problems : [...skill.problems, ...problems];
}

const CHECKS = [
  documentProblems,
  placeholderProblems,
  metadataProblems,
  leftOutProblems,
  deadLinks,
  secretProblems,
];

function skillProblems(skill: Skill): Problem[] {
  return CHECKS.flatMap((check) => {
    try {
      return check(skill);
    } catch (error) {
      return toProblem(error);
    }
  });
}

/** What is wrong in these skills' own folders. It reads no evalset and no other skill but their dependencies. */
export function lintFolders(state: SkillsState, skills: readonly Skill[]): Problem[] {
  const inspect = memoize(inspectGenerated);
  return [
    ...skills.flatMap((skill) => [...skillProblems(skill), ...generatedFileProblems(skill, inspect(skill))]),
    ...dependencyProblems(state, skills, inspect),
  ];
}

/**
 * What is wrong with `skills`, or else with the whole project. It runs none of their code.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { lintSkills, SkillsState } from 'edd-agent-tools';
 *
 * assert.deepEqual(lintSkills(new SkillsState()), []);
 * ```
 */
export function lintSkills(state: SkillsState, skills?: readonly Skill[]): Problem[] {
  const linted = skills ?? state.list();
  const ofSkills = new Set(state.list().flatMap(({ problems }) => problems));
  const problems = [
    ...state.problems.filter((problem) => !ofSkills.has(problem)),
    ...lintFolders(state, linted),
    ...evalsetProblems(state, skills),
    ...duplicateDescriptions(state, linted),
    ...listingProblems(state),
  ];
  // Two checks may trip over one unreadable file, and two evalsets over one config.
  const keyOf = ({ code, file, line, message }: Problem): string =>
    JSON.stringify([code, file, line, message]);
  return [...new Map(problems.map((problem) => [keyOf(problem), problem])).values()];
}
