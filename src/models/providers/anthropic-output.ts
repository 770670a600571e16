import type { Anthropic } from '@anthropic-ai/sdk';
import { transformJSONSchema } from '@anthropic-ai/sdk/lib/transform-json-schema';
import { isRecord, type JsonObject } from '../../core/json.ts';
import type { ModelRequest } from '../model.ts';
import { rewrite, systemWithSchema } from './schemas.ts';

const MAX_OPTIONAL = 24;
const MAX_UNIONS = 16;

/** Anthropic enforces only typed schemas of closed objects, with few optional properties and unions. */
function isEnforceable(schema: JsonObject): boolean {
  let optional = 0;
  let unions = 0;
  let isPlain = true;
  rewrite(schema, (part) => {
    const { type, properties = {}, required = [], additionalProperties, anyOf, oneOf } = part;
    optional += Object.keys(properties as JsonObject).length - (required as string[]).length;
    if (anyOf || oneOf || Array.isArray(type)) unions++;
    const isTyped = type || anyOf || oneOf || part.enum || 'const' in part;
    const isTuple = part.prefixItems && !isRecord(part.items);
    if (!isTyped || additionalProperties || isTuple) isPlain = false;
    return part;
  });
  return isPlain && optional <= MAX_OPTIONAL && unions <= MAX_UNIONS;
}

/** Has the reply's schema enforced, or else tells the model of it in words. */
export function toOutput(
  request: ModelRequest,
): Pick<Anthropic.MessageCreateParams, 'system' | 'output_config'> {
  const { system, responseSchema: schema } = request;
  if (!schema || !isEnforceable(schema)) return { system: systemWithSchema(request) || undefined };
  const format = { type: 'json_schema', schema: transformJSONSchema(schema) } as const;
  return { system: system || undefined, output_config: { format } };
}
