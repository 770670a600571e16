// A proposed agent against the real project: whether it could start, and what it could then do.
import { existsSync } from 'node:fs';
import { permittedSkill } from '../agents/agent-skills.ts';
import { type AgentDefinition, findAgentDefinitions } from '../agents/definition.ts';
import { MQTT_PUBLISH, type ToolDefinition } from '../agents/definition-tools.ts';
import { AgentType } from '../agents/members/agent-type.ts';
import { unhonouredSettings } from '../agents/members/provider-settings.ts';
import { EddError } from '../core/errors.ts';
import { portablePath } from '../core/paths.ts';
import type { Project } from '../core/project.ts';
import { chosenModelId } from '../models/ids.ts';
import { resolveConnector } from '../runtime/connectors/connector.ts';
import { DEFAULT_MAX_ROWS } from '../runtime/connectors/guarded-tools.ts';
import { connectorTools } from '../runtime/connectors/tools.ts';
import type { SkillsState } from '../skills/state.ts';

/** One thing that an agent can do, read from its checked file and never from the model's words. */
export interface Ability {
  text: string;
  /** It changes something outside edd. */
  acts: boolean;
}

/** Throws what would keep the agent from starting. It connects to nothing and runs no user code. */
export function requireStartable(definition: AgentDefinition, state: SkillsState): void {
  const { project } = state;
  const { skills, trigger, config } = definition;
  for (const skill of skills) permittedSkill(definition, skill, state);
  if (trigger) resolveConnector(project, trigger.connector, 'mqtt');
  connectorTools(definition, project);
  unhonouredSettings(config, config.model ?? chosenModelId(project));
}

/** Throws if a new agent would take the name or the file of another, even of one that cannot be read. */
export function requireFreeName({ name, file }: AgentDefinition, project: Project): void {
  const { definitions, problems } = findAgentDefinitions(project);
  const same = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase();
  const holder =
    definitions.find((other) => same(other.name, name) || same(other.file, file))?.file ??
    problems.find((problem) => same(problem.file, file))?.file;
  if (!holder && !existsSync(file)) return;
  throw new EddError(
    'AGENT_EXISTS',
    `The name ${name} is taken by ${portablePath(project.root, holder ?? file)}.`,
    {
      hint: 'Choose another name.',
    },
  );
}

const quoted = (...texts: string[]): string => texts.map((text) => JSON.stringify(text)).join(', ');

function toolAbility(tool: ToolDefinition): Ability {
  const { name, allowedTopics = [], allowWrites = false, maxRows = DEFAULT_MAX_ROWS } = tool;
  const connector = quoted(tool.connector);
  if (name === MQTT_PUBLISH) {
    const topics = allowedTopics.includes('#') ? 'ANY topic' : quoted(...allowedTopics);
    return { text: `Publishes to ${topics} on the broker ${connector}.`, acts: true };
  }
  const text = allowWrites
    ? `Reads, WRITES and DELETES data in the database ${connector}.`
    : `Reads the database ${connector}, up to ${maxRows} rows a query, and cannot write to it.`;
  return { text, acts: allowWrites };
}

export function abilitiesOf(definition: AgentDefinition, project: Project): Ability[] {
  const { trigger, tools, skills, config, limits } = definition;
  const told = (text: string | false): Ability[] => (text ? [{ text, acts: false }] : []);
  const plugin = config.plugin && portablePath(project.root, config.plugin.path);
  return [
    ...told(
      trigger
        ? `Runs for each message on ${quoted(trigger.topic)} from the broker ${quoted(trigger.connector)}.`
        : 'Runs only when someone sends it a message.',
    ),
    ...tools.map(toolAbility),
    ...told(skills.length > 0 && `Uses the skills ${quoted(...skills)}.`),
    ...told(config.type === AgentType.WEB_SEARCH && "Searches the web through the model's provider."),
    ...told(config.type === AgentType.CODE_EXECUTION && "Runs code in the sandbox of the model's provider."),
    ...(plugin ? [{ text: `Runs the plugin ${quoted(plugin)}, as it does now.`, acts: true }] : []),
    ...told(`Starts no more runs once it has spent $${limits.dailyCostUsd} in a day.`),
  ];
}
