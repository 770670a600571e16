// A JSON Schema's properties as the fields of a form, and what was typed into them as arguments.
import { EddError, messageOf } from '../../core/errors.ts';
import type { Json, JsonObject } from '../../core/json.ts';

interface Schema {
  type?: string | string[];
  anyOf?: Schema[];
  enum?: Json[];
  default?: Json;
  description?: string;
}

export interface SchemaField {
  name: string;
  control: 'text' | 'number' | 'choice' | 'json';
  required: boolean;
  /** The type, as a person would name it. */
  type: string;
  choices?: Json[];
  description?: string;
  default?: Json;
}

function fieldOf(name: string, schema: Schema, required: boolean): SchemaField {
  const options = (schema.anyOf ?? [schema]).filter(({ type }) => type !== 'null');
  const types = options.flatMap(({ type = 'any' }) => type).filter((type) => type !== 'null');
  const type = [...new Set(types)].join(' or ');
  const listed = options.every((option) => option.enum)
    ? options.flatMap((option) => option.enum ?? [])
    : undefined;
  const choices = listed ?? (type === 'boolean' ? [true, false] : undefined);
  const typed = type === 'string' ? 'text' : type === 'number' || type === 'integer' ? 'number' : 'json';
  const { description, default: fallback } = schema;
  return {
    name,
    control: choices ? 'choice' : typed,
    required: required && fallback === undefined,
    type,
    choices,
    description,
    default: fallback,
  };
}

export function schemaFields(parameters: JsonObject): SchemaField[] {
  const { properties = {}, required = [] } = parameters as {
    properties?: Record<string, Schema>;
    required?: string[];
  };
  return Object.entries(properties).map(([name, schema]) => fieldOf(name, schema, required.includes(name)));
}

function parsed({ name, control }: SchemaField, text: string): Json {
  if (control === 'text') return text;
  if (control === 'number') return Number(text);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new EddError('INVALID_INPUT', `${name} is not JSON: ${messageOf(error)}.`, {
      hint: 'Text needs double quotes, as in ["a", "b"].',
    });
  }
}

/** A field left empty is left out, so that its default applies. Only required text is sent empty. */
export function argumentsOf(fields: readonly SchemaField[], typed: (name: string) => string): JsonObject {
  const given = fields.filter(
    ({ name, required, control }) => typed(name) !== '' || (required && control === 'text'),
  );
  return Object.fromEntries(given.map((field) => [field.name, parsed(field, typed(field.name))]));
}
