import type { ModelSource } from '../../models/model.ts';
import { permittedSkill } from '../agent-skills.ts';
import { type AssembledAgent, assembleAgent } from '../assemble.ts';
import type { MemberAgentSettings } from './settings.ts';

/** Assembles an agent on the skills of the project that the current folder is in. */
export async function openMember(
  config: MemberAgentSettings,
  models: ModelSource,
): Promise<{ agent: AssembledAgent; close(): void }> {
  const definition = { ...config, config };
  if (config.skills.length === 0) return { agent: await assembleAgent(definition, { models }), close() {} };
  const [{ SkillsState }, { createSkillRunner }, { pinSkills }, { skillResourceTools }] = await Promise.all([
    import('../../skills/state.ts'),
    import('../../skills/runner.ts'),
    import('../../skills/pinned.ts'),
    import('../workspace/resource-tools.ts'),
  ]);
  const state = new SkillsState();
  const skills = config.skills.map((name) => permittedSkill(config, name, state));
  const codeOf = await pinSkills(state.mounted());
  const extraTools = skillResourceTools(skills, { snapshotOf: codeOf });
  const runner = createSkillRunner({ project: state.project, dependency: (name) => state.get(name), codeOf });
  try {
    return {
      agent: await assembleAgent(definition, { state, runner, models, extraTools }),
      close: runner.close,
    };
  } catch (error) {
    runner.close();
    throw error;
  }
}
