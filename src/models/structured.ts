import type * as z from 'zod';
import { EddError, messageOf } from '../core/errors.ts';
import { renderPrompt } from '../core/templates.ts';
import { check, formatPath } from '../core/validate.ts';
import { toJsonSchema } from './json-schema.ts';
import { type CallOptions, type Model, type ModelRequest, userMessage } from './model.ts';

const ATTEMPTS = 3;

function read<S extends z.ZodType>(schema: S, text: string): { value: z.output<S> } | { fault: string } {
  let json: unknown;
  try {
    // A server that does not enforce the schema lets its model wrap the JSON in a code fence.
    json = JSON.parse(text.trim().replace(/^```(?:json)?(.*)```$/s, '$1'));
  } catch (error) {
    return { fault: `it is not JSON (${messageOf(error)})` };
  }
  const result = check(schema, json);
  if (result.ok) return { value: result.value };
  return { fault: [formatPath(result.path), result.reason].filter(Boolean).join(': ') };
}

/** Asks for a value of `schema`. A reply that does not fit is sent back with its fault, twice at most. */
export async function generateObject<S extends z.ZodType>(
  model: Model,
  request: ModelRequest,
  schema: S,
  options: CallOptions = {},
): Promise<z.output<S>> {
  const responseSchema = toJsonSchema(schema);
  let { messages } = request;
  let allCached = true;
  for (let attempt = 1; ; attempt++) {
    const sample = attempt === 1 ? options.sample : `${options.sample ?? ''}/attempt ${attempt}`;
    const reply = await model.generate({ ...request, messages, responseSchema }, { ...options, sample });
    const result = read(schema, reply.message.text);
    if ('value' in result) return result.value;
    allCached &&= reply.usage.cached > 0;
    if (attempt === ATTEMPTS) {
      // An earlier run's failure must not be replayed until the cache expires.
      if (allCached && !options.fresh)
        return generateObject(model, request, schema, { ...options, fresh: true });
      throw new EddError(
        'MODEL_INVALID_OUTPUT',
        `${model.id} gave no valid structured reply in ${ATTEMPTS} attempts. The last fault: ${result.fault}`,
        { incomplete: true, hint: 'Run it again, or choose a stronger model.' },
      );
    }
    messages = [...messages, reply.message, userMessage(renderPrompt('invalid-output', result))];
  }
}
