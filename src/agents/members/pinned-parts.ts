import { pinSkills } from '../../skills/pinned.ts';
import { createSkillRunner } from '../../skills/runner.ts';
import type { SkillsState } from '../../skills/state.ts';
import { permittedSkill, type SkillNeeds } from '../agent-skills.ts';
import type { AgentParts } from '../assemble.ts';
import { skillResourceTools } from '../workspace/resource-tools.ts';

/** An agent's skills as they were promoted, whatever becomes of their files. The caller closes the runner. */
export async function pinnedParts(
  agent: SkillNeeds,
  state: SkillsState,
): Promise<Required<Omit<AgentParts, 'models'>>> {
  const skills = agent.skills.map((name) => permittedSkill(agent, name, state));
  const codeOf = await pinSkills(state.mounted());
  const extraTools = skillResourceTools(skills, { snapshotOf: codeOf });
  const runner = createSkillRunner({ project: state.project, dependency: (name) => state.get(name), codeOf });
  return { state, runner, extraTools };
}
