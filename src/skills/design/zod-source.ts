// Spells parameters as Zod source. Users' text enters it only through JSON.stringify.
import type { Json } from '../../core/json.ts';
import type { Parameter, Rule } from './parameter.ts';

const SCALARS = {
  string: 'z.string()',
  integer: 'z.int()',
  number: 'z.number()',
  boolean: 'z.boolean()',
  any: 'z.unknown()',
};

function literal(value: Json): string {
  const json = JSON.stringify(value);
  // In an object literal, unlike in JSON, this key would set the prototype.
  return json.includes('"__proto__":') ? `JSON.parse(${JSON.stringify(json)})` : json;
}

function ruleSource({ type, choices, min, max, pattern }: Rule): string {
  const bounds = (min === undefined ? '' : `.min(${min})`) + (max === undefined ? '' : `.max(${max})`);
  if (type.kind === 'array') return `z.array(${ruleSource({ type: type.of, choices })})${bounds}`;
  if (choices)
    return `z.${type.kind === 'string' ? 'enum' : 'literal'}([${choices.map(literal).join(', ')}])`;
  if (type.kind === 'object') return `z.record(z.string(), ${ruleSource({ type: type.of })})`;
  const regex = pattern ? `.regex(new RegExp(${literal(pattern.source)}, ${literal(pattern.flags)}))` : '';
  return SCALARS[type.kind] + bounds + regex;
}

/** One property of a `z.object`. `absence` is what an optional one without a default allows. */
export function propertySource(parameter: Parameter, absence: 'optional' | 'nullish'): string {
  const { name, description, required, default: fallback } = parameter;
  const key = /^[A-Za-z_]\w*$/.test(name) ? name : literal(name);
  const presence = fallback === undefined ? `.${absence}()` : `.default(${literal(fallback)})`;
  const described = description && `.describe(${literal(description)})`;
  return `${key}: ${ruleSource(parameter)}${required ? '' : presence}${described}`;
}
