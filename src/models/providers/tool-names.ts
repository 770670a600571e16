import { hash } from '../../core/hash.ts';
import type { JsonObject } from '../../core/json.ts';
import type { ModelRequest } from '../model.ts';

export const GEMINI_NAME = /^[A-Za-z_][\w.:-]{0,127}$/;
export const PLAIN_NAME = /^[\w-]{1,64}$/;
const PLAIN_KEY = /^[\w.-]{1,64}$/;

/** The name itself where `allowed` permits, or else one like it that no other name gets. */
export function wireName(name: string, allowed: RegExp): string {
  if (allowed.test(name)) return name;
  const readable = name.replace(/[^\w-]+/g, '_').replace(/^(?![A-Za-z_])/, '_');
  return `${readable.slice(0, 55)}_${hash(name).slice(0, 8)}`;
}

/** Undoes `wireName`. A name that the model made up stays as it is. */
export function ownName(
  called: string,
  { tools = [] }: Pick<ModelRequest, 'tools'>,
  allowed: RegExp,
): string {
  return tools.find(({ name }) => wireName(name, allowed) === called)?.name ?? called;
}

/** Anthropic refuses every request in which one tool has a parameter with a name such as `都市`. */
export function wireParameters(parameters: JsonObject): JsonObject {
  const properties = Object.entries((parameters.properties ?? {}) as Record<string, JsonObject>);
  if (properties.every(([key]) => PLAIN_KEY.test(key))) return parameters;
  const renamed = properties.map(([key, schema]) =>
    PLAIN_KEY.test(key) ? [key, schema] : [wireName(key, PLAIN_KEY), { ...schema, title: key }],
  );
  const required = ((parameters.required ?? []) as string[]).map((key) => wireName(key, PLAIN_KEY));
  return { ...parameters, properties: Object.fromEntries(renamed), required };
}

/** Undoes `wireParameters` in a call's arguments. */
export function ownArguments(args: JsonObject, parameters: JsonObject = {}): JsonObject {
  const own = new Map(Object.keys(parameters.properties ?? {}).map((key) => [wireName(key, PLAIN_KEY), key]));
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [own.get(key) ?? key, value]));
}
