import type { AgentDefinition } from '../../agents/definition.ts';
import {
  MQTT_PUBLISH,
  SELF_TRIGGER_HINT,
  selfTrigger,
  type ToolDefinition,
} from '../../agents/definition-tools.ts';
import type { Tool } from '../../agents/loop.ts';
import { EddError } from '../../core/errors.ts';
import type { Project } from '../../core/project.ts';
import { type Connector, resolveConnector } from './connector.ts';
import { openDatabase } from './database.ts';
import { DEFAULT_MAX_ROWS, publishTool, sqlTool } from './guarded-tools.ts';
import { openPublisher } from './publisher.ts';

const DEFAULT_TIMEOUT_S = 10;
const LOOPBACK = /^(localhost|127\.0\.0\.1|::1)$/;

export interface ConnectorTools {
  tools: Tool[];
  close(): Promise<void>;
}

interface OpenTool {
  tool: Tool;
  close(): Promise<void>;
}

/** One broker commonly has a port for each scheme, so only two ports of one scheme tell two brokers on a host apart. */
function sameBroker(a: Connector, b: Connector): boolean {
  const [x, y] = [a, b].map(({ host }) => host.toLowerCase().replace(LOOPBACK, ''));
  return x === y && (a.port === b.port || a.scheme !== b.scheme);
}

function openPublish(
  settings: ToolDefinition,
  { trigger, file }: AgentDefinition,
  project: Project,
): OpenTool {
  const connector = resolveConnector(project, settings.connector, 'mqtt');
  const loop = trigger && selfTrigger(trigger, settings);
  if (loop && sameBroker(connector, resolveConnector(project, trigger.connector, 'mqtt'))) {
    const message = `The connectors ${trigger.connector} and ${connector.name} are one broker, so ${loop}.`;
    throw new EddError('SELF_TRIGGER', message, { file, hint: SELF_TRIGGER_HINT });
  }
  const { admit, ...declaration } = publishTool(settings);
  const { publish, close } = openPublisher(connector, settings.timeoutS ?? DEFAULT_TIMEOUT_S);
  const run: Tool['run'] = async (args, signal) => {
    const { topic, payload } = admit(args);
    await publish(topic, payload, signal);
    return JSON.stringify({ published: true, topic });
  };
  return { tool: { ...declaration, run }, close };
}

function openSql(settings: ToolDefinition, project: Project): OpenTool {
  const { maxRows = DEFAULT_MAX_ROWS, allowWrites = false, timeoutS = DEFAULT_TIMEOUT_S } = settings;
  const connector = resolveConnector(project, settings.connector, 'postgres');
  const { admit, ...declaration } = sqlTool(settings);
  const { query, close } = openDatabase(connector, { maxRows, allowWrites, timeoutS });
  const run: Tool['run'] = async (args, signal) => JSON.stringify(await query(admit(args).sql, signal));
  return { tool: { ...declaration, run }, close };
}

/** An agent's `[[tools]]`. It throws if a connector is wrong; each tool connects only when it is called. */
export function connectorTools(definition: AgentDefinition, project: Project): ConnectorTools {
  const opened = definition.tools.map((settings) =>
    settings.name === MQTT_PUBLISH ? openPublish(settings, definition, project) : openSql(settings, project),
  );
  return {
    tools: opened.map(({ tool }) => tool),
    close: async () => void (await Promise.all(opened.map(({ close }) => close()))),
  };
}
