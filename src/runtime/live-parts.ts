import type { AgentDefinition } from '../agents/definition.ts';
import { pinnedParts } from '../agents/members/pinned-parts.ts';
import { agentModelOptions } from '../agents/members/provider-settings.ts';
import type { Project } from '../core/project.ts';
import type { ModelOptions } from '../models/model.ts';
import { openModels } from '../models/open.ts';
import { SkillsState } from '../skills/state.ts';
import { connectorTools } from './connectors/tools.ts';
import type { ProgramParts } from './program.ts';

export type LiveParts = ProgramParts & { close(): Promise<void> };

/** What an agent needs for real work: its models, its connectors' tools, and its skills as they were promoted. */
export async function openLiveParts(
  definition: AgentDefinition,
  project: Project,
  options: Partial<ModelOptions> = {},
): Promise<LiveParts> {
  const models = openModels(project, { ...agentModelOptions(definition.config), ...options }).get;
  const { tools, close } = connectorTools(definition, project);
  if (definition.skills.length === 0) return { project, models, extraTools: tools, close };

  const { state, runner, extraTools } = await pinnedParts(definition, new SkillsState(project));
  return {
    project,
    models,
    state,
    runner,
    extraTools: [...tools, ...extraTools],
    close() {
      runner.close();
      return close();
    },
  };
}
