// The [trigger] and [[tools]] tables of an agent's file.
import type { Document } from '../core/documents.ts';
import { didYouMean } from '../core/text.ts';
import { invalidAt } from '../core/validate.ts';
import type { ParsedAgentFile } from './members/file.ts';
import { camelKeys } from './members/settings.ts';
import { filterFault, filtersOverlap, plainFilter } from './topics.ts';

export const MQTT_PUBLISH = 'mqtt.publish';
export const TABLES_SQL = 'tables.sql';

export interface TriggerDefinition {
  kind: 'mqtt';
  topic: string;
  qos: 0 | 1 | 2;
  connector: string;
}

export interface ToolDefinition {
  name: typeof MQTT_PUBLISH | typeof TABLES_SQL;
  connector: string;
  /** Topic filters. `mqtt.publish` always has them. */
  allowedTopics?: string[];
  maxRows?: number;
  allowWrites?: boolean;
  timeoutS?: number;
}

type ToolTable = ParsedAgentFile['tools'][number];

const OWN_KEYS: Record<string, (keyof ToolTable)[]> = {
  [MQTT_PUBLISH]: ['allowed_topics'],
  [TABLES_SQL]: ['max_rows', 'allow_writes'],
};

export const SELF_TRIGGER_HINT = "Narrow allowed_topics or the trigger's topic until no topic matches both.";

/** Why the tool's messages would start the agent again, if both use one broker. */
export function selfTrigger(trigger: TriggerDefinition, tool: ToolDefinition): string | undefined {
  const looping = tool.allowedTopics?.find((allowed) => filtersOverlap(allowed, plainFilter(trigger.topic)));
  return (
    looping &&
    `publishing to "${looping}" could trigger the agent itself, which listens to "${trigger.topic}"`
  );
}

function checkAllowedTopics({ allowed_topics: allowed }: ToolTable, index: number, document: Document): void {
  const at = ['tools', index, 'allowed_topics'];
  if (!allowed) {
    throw invalidAt(document, at, 'is required', {
      hint: 'List the topics, as in allowed_topics = ["alerts/+"].',
    });
  }
  allowed.forEach((filter, position) => {
    const fault = filter.startsWith('$')
      ? "topics that start with $ are the broker's own"
      : filterFault(filter);
    if (fault) throw invalidAt(document, [...at, position], `"${filter}" cannot be allowed: ${fault}`);
  });
}

function toTool(
  table: ToolTable,
  index: number,
  { document, trigger, tools }: ParsedAgentFile,
): ToolDefinition {
  const { name } = table;
  const refuse = (key: string, reason: string, hint?: string): never => {
    throw invalidAt(document, ['tools', index, key], reason, { hint });
  };
  if (name === 'read' || name === 'run_script')
    refuse('name', `${name} is not listed here`, 'An agent has it whenever one of its skills needs it.');
  if (!Object.hasOwn(OWN_KEYS, name))
    refuse('name', `there is no tool named "${name}"`, didYouMean(name, Object.keys(OWN_KEYS)));
  if (tools.findIndex((other) => other.name === name) < index) refuse('name', `${name} is listed twice`);
  for (const [owner, keys] of Object.entries(OWN_KEYS)) {
    const foreign = owner !== name && keys.find((key) => key in table);
    if (foreign) refuse(foreign, `is a setting of ${owner}, not of ${name}`);
  }
  if (name === MQTT_PUBLISH) checkAllowedTopics(table, index, document);
  const connector = table.connector ?? (name === MQTT_PUBLISH ? trigger?.connector : undefined);
  if (!connector) refuse('connector', 'is required', 'Name one of the connectors in edd.config.json.');
  const tool = camelKeys<ToolDefinition>({ ...table, connector });
  const loop = trigger && trigger.connector === connector && selfTrigger(trigger, tool);
  if (loop) refuse('allowed_topics', loop, SELF_TRIGGER_HINT);
  return tool;
}

/** Checks the trigger and the tools, each alone and against each other. */
export function checkedTools(parsed: ParsedAgentFile): ToolDefinition[] {
  const { document, trigger } = parsed;
  const fault = trigger && filterFault(plainFilter(trigger.topic));
  if (fault)
    throw invalidAt(document, ['trigger', 'topic'], `"${trigger.topic}" is not a topic filter: ${fault}`);
  return parsed.tools.map((table, index) => toTool(table, index, parsed));
}
