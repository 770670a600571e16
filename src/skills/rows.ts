import { portablePath } from '../core/paths.ts';
import type { Skill } from './skill.ts';
import type { Standing } from './standing.ts';
import type { SkillsState } from './state.ts';

/** One skill as `edd list` shows it. `path` is relative to the project. */
export type SkillRow = Pick<Skill, 'name' | 'description' | 'kind' | 'path'> & Omit<Standing, 'evidence'>;

export function listSkillRows(state: SkillsState): SkillRow[] {
  return state.list().map((skill) => {
    const { name, description, kind } = skill;
    const { tier, provisional, status, reason } = state.standing(skill);
    return {
      name,
      description,
      kind,
      path: portablePath(state.project.root, skill.path),
      tier,
      provisional,
      status,
      reason,
    };
  });
}
