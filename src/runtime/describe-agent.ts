import { snakeKeys } from '../agents/members/settings.ts';
import type { Json } from '../core/json.ts';
import { portablePath } from '../core/paths.ts';
import type { Project } from '../core/project.ts';
import { chosenModelId } from '../models/ids.ts';
import type { AgentSource } from './agent-file.ts';
import type { AgentDetail, AgentSummary } from './wire.ts';

/** An agent's definition as the API shows it. */
export function describeDefinition(
  { definition, toml }: AgentSource,
  project: Project,
): Omit<AgentDetail, keyof AgentSummary | 'warnings'> {
  const { config, skills, trigger } = definition;
  const plugin = config.plugin && { ...config.plugin, path: portablePath(project.root, config.plugin.path) };
  const tools = definition.tools.map(snakeKeys) as AgentDetail['tools'];
  const limits = snakeKeys(definition.limits) as AgentDetail['limits'];
  const agent = snakeKeys({ ...config, plugin, ...limits });
  return {
    file: portablePath(project.root, definition.file),
    type: config.type,
    model: config.model ?? chosenModelId(project),
    prompt: config.instructions?.text ?? '',
    skills,
    tools,
    limits,
    definition: { agent, trigger: trigger ?? null, tools } as Json,
    toml,
  };
}
