import { permittedSkill } from '../agents/agent-skills.ts';
import type { AgentDefinition } from '../agents/definition.ts';
import { agentModelOptions } from '../agents/members/provider-settings.ts';
import { skillResourceTools } from '../agents/workspace/resource-tools.ts';
import type { Project } from '../core/project.ts';
import type { ModelOptions } from '../models/model.ts';
import { openModels } from '../models/open.ts';
import { pinSkills } from '../skills/pinned.ts';
import { createSkillRunner } from '../skills/runner.ts';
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

  const state = new SkillsState(project);
  const skills = definition.skills.map((name) => permittedSkill(definition, name, state));
  const codeOf = await pinSkills(state.mounted());
  const runner = createSkillRunner({ project, dependency: (name) => state.get(name), codeOf });
  return {
    project,
    models,
    state,
    runner,
    extraTools: [...tools, ...skillResourceTools(skills, { snapshotOf: codeOf })],
    close() {
      runner.close();
      return close();
    },
  };
}
