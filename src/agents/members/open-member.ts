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
  const [{ SkillsState }, { pinnedParts }] = await Promise.all([
    import('../../skills/state.ts'),
    import('./pinned-parts.ts'),
  ]);
  const parts = await pinnedParts(config, new SkillsState());
  const { close } = parts.runner;
  try {
    return { agent: await assembleAgent(definition, { ...parts, models }), close };
  } catch (error) {
    close();
    throw error;
  }
}
