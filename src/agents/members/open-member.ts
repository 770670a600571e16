import type { ModelSource } from '../../models/model.ts';
import { type AssembledAgent, assembleAgent } from '../assemble.ts';
import type { MemberAgentSettings } from './settings.ts';

/** Assembles an agent on the skills of the project that the current folder is in. */
export async function openMember(
  config: MemberAgentSettings,
  models: ModelSource,
): Promise<{ agent: AssembledAgent; close(): void }> {
  const definition = { ...config, config };
  if (config.skills.length === 0) return { agent: await assembleAgent(definition, { models }), close() {} };
  const [{ SkillsState }, { createSkillRunner }, { pinSkills }] = await Promise.all([
    import('../../skills/state.ts'),
    import('../../skills/runner.ts'),
    import('../../skills/pinned.ts'),
  ]);
  const state = new SkillsState();
  const codeOf = await pinSkills(state.mounted());
  const runner = createSkillRunner({ project: state.project, dependency: (name) => state.get(name), codeOf });
  try {
    return { agent: await assembleAgent(definition, { state, runner, models }), close: runner.close };
  } catch (error) {
    runner.close();
    throw error;
  }
}
