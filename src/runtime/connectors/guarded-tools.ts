// What a model is shown of each connector tool, and the limits that hold whatever it asks.
import * as z from 'zod';
import { MQTT_PUBLISH, type ToolDefinition } from '../../agents/definition-tools.ts';
import type { Tool } from '../../agents/loop.ts';
import { filterFault, filtersOverlap } from '../../agents/topics.ts';
import { EddError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { renderPrompt } from '../../core/templates.ts';
import { truncate } from '../../core/text.ts';
import { check, formatPath } from '../../core/validate.ts';
import { toJsonSchema } from '../../models/json-schema.ts';
import { guardedSql } from './sql-guard.ts';

export const DEFAULT_MAX_ROWS = 100;
const MAX_PAYLOAD_KIB = 256;

const PublishInput = z.strictObject({ topic: z.string(), payload: z.string() });
const SqlInput = z.strictObject({ sql: z.string() });

export type PublishCall = z.output<typeof PublishInput>;
export type SqlCall = z.output<typeof SqlInput>;

/** A tool without its effect, which is a real system's at work and a recorded result in an eval. */
export interface GuardedTool<Call = unknown> extends Omit<Tool, 'run'> {
  /** Throws, for the model to read, on a call that the definition does not allow. */
  admit(args: JsonObject): Call;
}

function parse<S extends z.ZodType>(schema: S, args: JsonObject): z.output<S> {
  const input = check(schema, args);
  if (input.ok) return input.value;
  const where = input.path.length > 0 ? `${formatPath(input.path)}: ` : '';
  throw new EddError('INVALID_INPUT', `Invalid input: ${where}${input.reason}`);
}

function topicFault(topic: string, allowed: readonly string[]): string | undefined {
  if (/[+#]/.test(topic)) return 'a message cannot have a wildcard in its topic';
  const permitted = allowed.some((filter) => filtersOverlap(filter, topic));
  return filterFault(topic) ?? (permitted ? undefined : 'it is not among the allowed topics');
}

export function publishTool({ name, allowedTopics = [] }: ToolDefinition): GuardedTool<PublishCall> {
  return {
    name,
    description: renderPrompt('mqtt-publish', { allowedTopics }),
    parameters: toJsonSchema(PublishInput),
    admit(args) {
      // Models often give a JSON payload as a value, and not as its text.
      const asValue = args.payload !== undefined && typeof args.payload !== 'string';
      const call = parse(PublishInput, asValue ? { ...args, payload: JSON.stringify(args.payload) } : args);
      const fault = topicFault(call.topic, allowedTopics);
      if (fault) {
        const message = `Nothing was published to ${JSON.stringify(truncate(call.topic, 200))}: ${fault}.`;
        throw new EddError('TOPIC_REFUSED', message, { hint: `Allowed: ${allowedTopics.join(', ')}` });
      }
      if (Buffer.byteLength(call.payload) > MAX_PAYLOAD_KIB * 1024)
        throw new EddError(
          'PAYLOAD_TOO_LARGE',
          `Nothing was published: the payload is over ${MAX_PAYLOAD_KIB} KiB.`,
        );
      return call;
    },
  };
}

export function sqlTool(definition: ToolDefinition): GuardedTool<SqlCall> {
  const { name, maxRows = DEFAULT_MAX_ROWS, allowWrites = false } = definition;
  return {
    name,
    description: renderPrompt('tables-sql', { maxRows, allowWrites }),
    parameters: toJsonSchema(SqlInput),
    admit: (args) => ({ sql: guardedSql(parse(SqlInput, args).sql, allowWrites) }),
  };
}

export function guardedTool(definition: ToolDefinition): GuardedTool {
  return definition.name === MQTT_PUBLISH ? publishTool(definition) : sqlTool(definition);
}
