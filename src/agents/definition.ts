import { basename, join, resolve } from 'node:path';
import { EddError, fromProblem, type Problem, toProblem } from '../core/errors.ts';
import { isFile, isFolder, readText } from '../core/files.ts';
import { formatPlace } from '../core/places.ts';
import type { Project } from '../core/project.ts';
import { didYouMean } from '../core/text.ts';
import { invalidAt } from '../core/validate.ts';
import { readFolder } from '../core/walk.ts';
import { checkedTools, type ToolDefinition, type TriggerDefinition } from './definition-tools.ts';
import { AgentType } from './members/agent-type.ts';
import { type ParsedAgentFile, parseAgentFile } from './members/file.ts';
import type { MemberAgentSettings } from './members/settings.ts';

export const AGENTS_FOLDER = 'agents';

/** One agent's TOML file, checked, as plain JSON data. */
export interface AgentDefinition {
  /** Safe as it is in a URL, a file name and an MQTT topic level. */
  name: string;
  /** Absolute. */
  file: string;
  config: MemberAgentSettings;
  skills: string[];
  minTier: number;
  trigger?: TriggerDefinition;
  tools: ToolDefinition[];
  limits: ParsedAgentFile['limits'];
}

const NAME = /^(?!.*\.\.)[A-Za-z0-9]([\w.-]{0,62}[A-Za-z0-9])?$/;
const TOML = /\.toml$/i;

/** `file` is where the text is or will be kept: errors name it, and a plugin's path starts from it. */
export function parseAgentDefinition(tomlText: string, file: string): AgentDefinition {
  const parsed = parseAgentFile(tomlText, resolve(file));
  const { document, config, trigger, limits } = parsed;
  const { name, type, skills, minTier } = config;
  if (!NAME.test(name)) {
    throw invalidAt(document, ['agent', 'name'], `"${name}" cannot be used in URLs and file names`, {
      hint: 'Use up to 64 of A-Z, a-z, 0-9, "-", "_" and ".", with a letter or digit at each end.',
    });
  }
  const types: string[] = Object.values(AgentType);
  if (!config.plugin && !types.includes(type)) {
    throw invalidAt(document, ['agent', 'type'], `there is no agent type "${type}"`, {
      hint: `${didYouMean(type, types)} A type of your own needs [agent.plugin].`,
    });
  }
  const tools = checkedTools(parsed);
  return { name, file: document.file, config, skills, minTier, ...(trigger && { trigger }), tools, limits };
}

export function readAgentDefinition(file: string): AgentDefinition {
  return parseAgentDefinition(readText(file), file);
}

/** Every agent in the project's `agents/`, by file name. A file that is wrong costs only its own agent. */
export function findAgentDefinitions(project: Pick<Project, 'root'>): {
  definitions: AgentDefinition[];
  problems: Problem[];
} {
  const folder = join(project.root, AGENTS_FOLDER);
  const names = isFolder(folder) ? readFolder(folder).map(({ name }) => name) : [];
  // Some file systems tell no letter case apart.
  const found = new Map<string, AgentDefinition>();
  const problems: Problem[] = [];
  for (const fileName of names.filter((name) => TOML.test(name) && !name.startsWith('.')).sort()) {
    try {
      const definition = readAgentDefinition(join(folder, fileName));
      const { name, file } = definition;
      const earlier = found.get(name.toLowerCase());
      if (earlier) {
        const message = `${formatPlace(earlier)} already defines an agent named ${earlier.name}.`;
        throw new EddError('DUPLICATE_AGENT', message, { file, hint: 'Give one of them another name.' });
      }
      found.set(name.toLowerCase(), definition);
    } catch (error) {
      problems.push(toProblem(error));
    }
  }
  return { definitions: [...found.values()], problems };
}

/** The agent of this name, or else in the file of this name or path. */
export function getAgentDefinition(project: Pick<Project, 'root'>, name: string): AgentDefinition {
  if (TOML.test(name) && isFile(name)) return readAgentDefinition(name);
  const { definitions, problems } = findAgentDefinitions(project);
  const inFile = ({ file = '' }: { file?: string }): boolean => basename(file).replace(TOML, '') === name;
  const definition = definitions.find((known) => known.name === name) ?? definitions.find(inFile);
  if (definition) return definition;
  const problem = problems.find(inFile);
  if (problem) throw fromProblem(problem);
  const near = didYouMean(
    name,
    definitions.map((known) => known.name),
  );
  const unread = problems.map(
    (other) => `It may be in ${formatPlace(other)}, which is wrong: ${other.message}`,
  );
  throw new EddError('UNKNOWN_AGENT', `There is no agent named "${name}".`, {
    hint: [near, ...unread].filter(Boolean).join('\n') || `Define one in ${AGENTS_FOLDER}/<name>.toml.`,
  });
}

/** The same agent on the model that a `--model` flag names, if there is one. */
export function withModel(definition: AgentDefinition, model: string | undefined): AgentDefinition {
  return model ? { ...definition, config: { ...definition.config, model } } : definition;
}
