// Each service takes its own part of JSON Schema. Values are checked against the whole schema afterwards.
import { isRecord, type Json, type JsonObject } from '../../core/json.ts';
import { renderPrompt } from '../../core/templates.ts';
import type { ModelRequest } from '../model.ts';

type Rewrite = (schema: JsonObject) => JsonObject;

const HOLD_SCHEMAS = new Set(['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf']);
const HOLD_NAMED_SCHEMAS = new Set(['properties', '$defs']);

/** Applies `change` to a schema and then to each schema within it. */
export function rewrite(schema: JsonObject, change: Rewrite): JsonObject {
  const within = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(within);
    return isRecord(value) ? rewrite(value as JsonObject, change) : value;
  };
  const entries = Object.entries(change(schema)).map(([keyword, value]) => {
    if (HOLD_SCHEMAS.has(keyword)) return [keyword, within(value)];
    if (!HOLD_NAMED_SCHEMAS.has(keyword)) return [keyword, value];
    const named = Object.entries(value as JsonObject).map(([name, inner]) => [name, within(inner)]);
    return [keyword, Object.fromEntries(named)];
  });
  return Object.fromEntries(entries);
}

/** A catalogue's schemas are the same in thousands of requests, so each is rewritten once. */
function rewriter(change: Rewrite): Rewrite {
  const done = new WeakMap<JsonObject, JsonObject>();
  return (schema) => {
    const rewritten = done.get(schema) ?? rewrite(schema, change);
    done.set(schema, rewritten);
    return rewritten;
  };
}

function addItems(schema: JsonObject): JsonObject {
  const { type, items, prefixItems } = schema;
  if (![type].flat().includes('array') || isRecord(items)) return schema;
  return { ...schema, items: prefixItems ? { anyOf: prefixItems } : {} };
}

/** OpenAI refuses an array, a tuple included, whose `items` is no schema. */
export const withItems = rewriter(addItems);

/**
 * llama.cpp compiles a schema to a grammar. That fails on most patterns and on long lengths, and takes
 * `{}` to mean an object.
 */
export const forGrammar = rewriter((schema) => {
  if (Object.keys(schema).length === 0) return { title: 'any' };
  const { pattern, maxLength, ...rest } = addItems(schema);
  if (pattern === undefined && maxLength === undefined) return rest;
  return {
    ...rest,
    description: `${rest.description ?? ''} ${JSON.stringify({ pattern, maxLength })}`.trim(),
  };
});

/** A response schema of Gemini's has no `const`, and nothing beside a `$ref`. */
export const forGeminiReply = rewriter((schema) => {
  if (schema.$ref) return Object.fromEntries(Object.entries(schema).filter(([key]) => key.startsWith('$')));
  const { const: only, ...rest } = addItems(schema);
  return typeof only === 'string' || typeof only === 'number' ? { ...rest, enum: [only] } : rest;
});

/** The system prompt for a model that would not otherwise be shown the reply's schema. */
export function systemWithSchema({ system, responseSchema: schema }: ModelRequest): string | undefined {
  return schema ? renderPrompt('output-schema', { system, schema }) : system;
}
