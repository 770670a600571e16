import { groupBy, memoize } from '../core/collections.ts';
import type { Problem } from '../core/errors.ts';
import { didYouMean } from '../core/text.ts';
import type { Evalset } from '../evalsets/case.ts';
import { generatedProblems } from '../skills/design/drift.ts';
import type { Skill } from '../skills/skill.ts';
import type { Plan, PlannedCase } from './plan.ts';

/** What keeps cases from a verdict before any is run: their skill is missing, unreadable or out of date. */
export function findObstacles(plan: Plan, hasTarget: boolean): Map<PlannedCase, Problem> {
  const skills = new Map(plan.skills.map((skill) => [skill.name, skill]));
  const routesAmongSeveral = memoize((source: Evalset) => source.cases.some((testCase) => testCase.skill));

  function needsSkill({ skill: name, testCase, source }: PlannedCase): boolean {
    if (testCase.type === 'conversation') return !hasTarget && (name !== null || skills.size === 0);
    if (testCase.type === 'trigger')
      return name !== null || testCase.shouldTrigger || !routesAmongSeveral(source);
    return true;
  }

  const obstacles = new Map<PlannedCase, Problem>();
  for (const [name, cases] of groupBy(plan.cases, ({ skill }) => skill)) {
    const skill = name === null ? undefined : skills.get(name);
    const unfit =
      skill && [...skill.problems, ...generatedProblems(skill)].find(({ severity }) => severity === 'error');
    for (const [source, own] of groupBy(cases, (planned) => planned.source)) {
      const problem = unfit ?? mismatch(name, skill, skills, source.file);
      for (const planned of own) {
        const fits = skill && !unfit && (planned.testCase.type !== 'direct' || skill.kind === 'function');
        if (!fits && needsSkill(planned)) obstacles.set(planned, problem);
      }
    }
  }
  return obstacles;
}

function mismatch(
  name: string | null,
  skill: Skill | undefined,
  skills: Map<string, Skill>,
  file: string,
): Problem {
  const problem = { severity: 'error', code: 'UNKNOWN_SKILL', file } as const;
  if (skill) {
    const message = `${name} is an instruction skill, so a case cannot call it with "input".`;
    return { ...problem, code: 'NOT_A_FUNCTION_SKILL', message, hint: 'Give the case a "prompt" instead.' };
  }
  if (name === null) {
    const hint = 'Name a skill with --skill, or an agent with --agent.';
    return { ...problem, message: 'The evalset does not say what it tests.', hint };
  }
  return { ...problem, message: `There is no skill named "${name}".`, hint: didYouMean(name, skills.keys()) };
}
