// A skill's parameters as command-line flags.
import { InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../core/errors.ts';
import type { Json, JsonObject } from '../core/json.ts';

interface Schema {
  type?: string | string[];
  anyOf?: Schema[];
  items?: Schema;
  enum?: Json[];
  default?: Json;
  description?: string;
}

function typesOf(schema: Schema | undefined): string[] {
  return [schema?.type ?? [], schema?.anyOf?.flatMap(typesOf) ?? []].flat().filter((type) => type !== 'null');
}

export function parseJsonFlag(text: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InvalidArgumentError(`Expected JSON: ${messageOf(error)}.`);
  }
}

/** Text stays text wherever the parameter takes it, so that `--zip 01234` is not a number. */
function parseValue(text: string, schema: Schema | undefined): Json {
  const types = typesOf(schema);
  if (types.length === 0 || types.includes('string')) return text;
  if (types.includes('boolean') && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  if (types.includes('number') || types.includes('integer')) {
    if (text.trim() && Number.isFinite(Number(text))) return Number(text);
    throw new InvalidArgumentError('Expected a number.');
  }
  if (types.includes('boolean')) throw new InvalidArgumentError('Expected true or false.');
  return parseJsonFlag(text);
}

/** A list is given whole as JSON, or an item at a time. */
function parseItems(text: string, earlier: Json[] = [], schema: Schema): Json[] {
  if (/^\s*\[.*\]\s*$/s.test(text)) return [...earlier, ...(parseJsonFlag(text) as Json[])];
  return [...earlier, parseValue(text, schema.items ?? schema.anyOf?.find(({ items }) => items)?.items)];
}

function optionFor(name: string, schema: Schema, required: boolean): Option {
  const [type = 'value'] = typesOf(schema);
  const kebab = name
    .replace(/([a-z\d])([A-Z])/g, '$1-$2')
    .replaceAll('_', '-')
    .toLowerCase();
  const flags = [...new Set([kebab, name])].map((spelling) => `--${spelling}`).join(', ');
  const facts = [
    required && 'required',
    schema.enum && `one of: ${schema.enum.join(', ')}`,
    schema.default !== undefined && `default: ${JSON.stringify(schema.default)}`,
    type === 'array' && 'repeat it, or give a JSON list',
  ].filter(Boolean);
  const description = [schema.description, facts.length > 0 && `(${facts.join('; ')})`]
    .filter(Boolean)
    .join(' ');
  const option = new Option(`${flags} ${type === 'boolean' ? '[true|false]' : `<${type}>`}`, description);
  // A parameter named no_cache is not the negation of one named cache.
  option.negate = false;
  return option.argParser((text: string, earlier?: Json) =>
    type === 'array' ? parseItems(text, earlier as Json[], schema) : parseValue(text, schema),
  );
}

/** An option for each parameter, by the parameter's name. One that no flag can spell is left to `--input`. */
export function parameterOptions(parameters: JsonObject): Map<string, Option> {
  const { properties = {}, required = [] } = parameters as {
    properties?: Record<string, Schema>;
    required?: string[];
  };
  const spellable = Object.entries(properties).filter(([name]) =>
    /^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u.test(name),
  );
  return new Map(spellable.map(([name, schema]) => [name, optionFor(name, schema, required.includes(name))]));
}
