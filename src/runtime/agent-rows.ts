import { permittedSkill } from '../agents/agent-skills.ts';
import { type AgentDefinition, findAgentDefinitions } from '../agents/definition.ts';
import { requirePluginFile } from '../agents/members/plugin.ts';
import { unhonouredSettings } from '../agents/members/provider-settings.ts';
import { hasErrors, type Problem, toProblem } from '../core/errors.ts';
import { portablePath } from '../core/paths.ts';
import { chosenModelId } from '../models/ids.ts';
import type { SkillsState } from '../skills/state.ts';
import { resolveConnector } from './connectors/connector.ts';
import { connectorTools } from './connectors/tools.ts';

export interface AgentRow extends Pick<AgentDefinition, 'name' | 'skills'> {
  description: string;
  type: string;
  model: string;
  path: string;
  min_tier: number;
  trigger: AgentDefinition['trigger'] | null;
  tools: string[];
  /** Its skills are mounted, and its connectors and plugin are there. No key or server was tried. */
  ready: boolean;
}

function problemsOf(definition: AgentDefinition, model: string, state: SkillsState): Problem[] {
  const { config, file, trigger } = definition;
  const problems: Problem[] = [];
  const warn = (message: string): unknown =>
    problems.push({ severity: 'warning', code: 'SETTING_UNHONOURED', message, file });
  const checks = [
    ...definition.skills.map((name) => () => permittedSkill(definition, name, state)),
    () => config.plugin && requirePluginFile(config.plugin, file),
    () => trigger && resolveConnector(state.project, trigger.connector, 'mqtt'),
    () => connectorTools(definition, state.project),
    () => unhonouredSettings(config, model, file).forEach(warn),
  ];
  for (const check of checks) {
    try {
      check();
    } catch (error) {
      const problem = toProblem(error);
      if (!problems.some(({ message }) => message === problem.message))
        problems.push({ ...problem, file: problem.file ?? file });
    }
  }
  return problems;
}

/** The project's agents, and all that is wrong with them that can be told with no connection and no user's code. */
export function listAgentRows(state: SkillsState): { agents: AgentRow[]; problems: Problem[] } {
  const { project } = state;
  const { definitions, problems } = findAgentDefinitions(project);
  const agents = definitions.map((definition): AgentRow => {
    const { name, config, skills, trigger } = definition;
    const model = chosenModelId(project, config.model);
    const own = problemsOf(definition, model, state);
    problems.push(...own);
    return {
      name,
      description: config.description,
      type: config.type,
      model,
      path: portablePath(project.root, definition.file),
      skills,
      min_tier: definition.minTier,
      trigger: trigger ?? null,
      tools: definition.tools.map((tool) => tool.name),
      ready: !hasErrors(own),
    };
  });
  return { agents, problems };
}
