import * as z from 'zod';
import { type Document, type KeyPath, parseYaml } from '../../core/documents.ts';
import { type EddError, messageOf } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';
import { didYouMean } from '../../core/text.ts';
import { check, invalidAt } from '../../core/validate.ts';
import type { ParameterInput } from './form.ts';
import { describeType, parseType, TYPE_NAMES, type ValueType } from './value-type.ts';

/** A type and the limits on its values. */
export interface Rule {
  type: ValueType;
  /** Of the value, or of each item of a list. */
  choices?: Json[];
  /** Bounds a number, or the length of a text or list. */
  min?: number;
  max?: number;
  pattern?: { source: string; flags: string };
}

export interface Parameter extends Rule {
  name: string;
  description: string;
  required: boolean;
  default?: Json;
  example?: Json;
}

type Refuse = (key: KeyPath, reason: string, hint?: string) => EddError;

function schemaOf({ type, choices, min = -Infinity, max = Infinity, pattern }: Rule): z.ZodType {
  if (type.kind === 'array') {
    return z
      .array(schemaOf({ type: type.of, choices }))
      .min(min)
      .max(max);
  }
  if (choices) return z.literal(choices as string[]);
  switch (type.kind) {
    case 'object':
      return z.record(z.string(), schemaOf({ type: type.of }));
    case 'string':
      return z
        .string()
        .min(min)
        .max(max)
        .regex(new RegExp(pattern?.source ?? '', pattern?.flags));
    case 'integer':
    case 'number':
      return (type.kind === 'integer' ? z.int() : z.number()).min(min).max(max);
    case 'boolean':
      return z.boolean();
    case 'any':
      return z.unknown();
  }
}

/** The Python library writes every default as text: "3", "True", "None", "['a']". YAML reads them all. */
function spelledBy(value: unknown, type: ValueType): Json {
  if (typeof value !== 'string' || type.kind === 'string' || type.kind === 'any') return value as Json;
  try {
    return value === 'None' ? null : (parseYaml(value, '').value as Json);
  } catch {
    // It stays text, which the check of its type then refuses.
    return value;
  }
}

function readType(form: ParameterInput, refuse: Refuse): ValueType {
  const read = (key: 'type' | 'items_type', text: string): ValueType => {
    const type = parseType(text);
    if (!type) throw refuse([key], `unknown type "${text}".`, didYouMean(text, TYPE_NAMES));
    return type;
  };
  const type = read('type', form.type);
  if (!form.items_type) return type;
  if (type.kind !== 'array') throw refuse(['items_type'], `does not apply to type ${type.kind}.`);
  const of = read('items_type', form.items_type);
  if (type.of.kind === 'any') return { kind: 'array', of };
  if (type.of.kind !== of.kind) throw refuse(['items_type'], `contradicts the type "${form.type}".`);
  return type;
}

function readBounds(form: ParameterInput, { kind }: ValueType, refuse: Refuse): Pick<Rule, 'min' | 'max'> {
  const pairs = [
    { low: 'ge', high: 'le', kinds: ['integer', 'number'] },
    { low: 'min_length', high: 'max_length', kinds: ['string', 'array'] },
  ] as { low: 'ge' | 'min_length'; high: 'le' | 'max_length'; kinds: string[] }[];
  const own = pairs.find(({ kinds }) => kinds.includes(kind));
  const stray = pairs
    .flatMap((pair) => (pair === own ? [] : [pair.low, pair.high]))
    .find((key) => typeof form[key] === 'number');
  if (stray) {
    throw refuse([stray], `does not apply to type ${kind}.`, own && `Use ${own.low} and ${own.high}.`);
  }
  if (!own) return {};
  const [min, max] = [form[own.low] ?? undefined, form[own.high] ?? undefined];
  const least = kind === 'integer' ? Math.ceil(min ?? -Infinity) : (min ?? -Infinity);
  if (least > (max ?? Infinity)) throw refuse([own.low], `no ${kind} fits between ${min} and ${max}.`);
  return { min, max };
}

function readPattern(source: string, { kind }: ValueType, refuse: Refuse): Rule['pattern'] {
  if (kind !== 'string') throw refuse(['pattern'], `does not apply to type ${kind}.`);
  // Unicode mode refuses harmless escapes such as \-, but without it \A, \Z and \p match plain letters.
  const modes = /\\[AZzpP]/.test(source.replaceAll('\\\\', '')) ? ['u'] : ['u', ''];
  let fault: unknown;
  for (const flags of modes) {
    try {
      new RegExp(source, flags);
      return { source, flags };
    } catch (error) {
      fault = error;
    }
  }
  throw refuse(['pattern'], `${messageOf(fault)}.`, "Patterns are JavaScript's: ^, $ and (?<name>...).");
}

/** Settles a parameter's type and values. One that could never work is refused with its place. */
export function readParameter(form: ParameterInput, document: Document, at: KeyPath): Parameter {
  const refuse: Refuse = (key, reason, hint) => invalidAt(document, [...at, ...key], reason, { hint });
  const readValue = (key: KeyPath, written: unknown, rule: Rule): Json => {
    const value = spelledBy(written, rule.type);
    const result = check(schemaOf(rule), value);
    if (!result.ok) throw refuse(key, `${JSON.stringify(written)} does not fit: ${result.reason}.`);
    return value;
  };

  const type = readType(form, refuse);
  const pattern = form.pattern ? readPattern(form.pattern, type, refuse) : undefined;
  const rule: Rule = { type, ...readBounds(form, type, refuse), pattern };
  if (form.choices?.length) {
    const each = type.kind === 'array' ? { type: type.of } : { ...rule };
    if ('of' in each.type || form.choices.some((choice) => typeof choice === 'object')) {
      throw refuse(['choices'], `must be texts, numbers or booleans, and of type ${describeType(type)}.`);
    }
    rule.choices = [...new Set(form.choices.map((one, index) => readValue(['choices', index], one, each)))];
  }
  const isUnset = (spelledBy(form.default, type) ?? null) === null;
  const fallback = isUnset ? undefined : readValue(['default'], form.default, rule);
  return {
    ...rule,
    name: form.name,
    description: [form.description, form.prompt_instructions, form.prompt_constraints]
      .filter(Boolean)
      .join(' '),
    required: form.required ?? false,
    default: form.required ? undefined : fallback,
    example: spelledBy(form.example, type) ?? undefined,
  };
}
