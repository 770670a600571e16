export type ValueType =
  { kind: 'string' | 'integer' | 'number' | 'boolean' | 'any' } | { kind: 'array' | 'object'; of: ValueType };

const ANY: ValueType = { kind: 'any' };

const SPELLINGS: Record<ValueType['kind'], string[]> = {
  string: ['str', 'string', 'text', 'path', 'enum'],
  integer: ['int', 'integer'],
  number: ['float', 'number', 'double'],
  boolean: ['bool', 'boolean'],
  array: ['list', 'array', 'sequence'],
  object: ['dict', 'object', 'record', 'mapping', 'json'],
  any: ['any', 'unknown'],
};

export const TYPE_NAMES = Object.values(SPELLINGS).flat();

/** No real type is this long, and the limit bounds how deep one nests. */
const MAX_LENGTH = 200;

function parse(text: string): ValueType | undefined {
  const nullable = /^optional\[(.+)\]$/.exec(text) ?? /^(.+)\|(?:none|null)$/.exec(text);
  if (nullable) return parse(nullable[1] as string);
  if (text.endsWith('[]')) return parse(`list[${text.slice(0, -2)}]`);

  const [, head = '', inner] = /^(\w+)(?:[[<](.+)[\]>])?$/.exec(text) ?? [];
  const kind = (Object.keys(SPELLINGS) as ValueType['kind'][]).find((key) => SPELLINGS[key].includes(head));
  if (kind !== 'array' && kind !== 'object') return kind && inner === undefined ? { kind } : undefined;
  const of = inner === undefined ? ANY : parse(kind === 'object' ? inner.replace(/^str(ing)?,/, '') : inner);
  return of && { kind, of };
}

/** Reads a type as Python, TypeScript or JSON Schema spells it. */
export function parseType(text: string): ValueType | undefined {
  return text.length > MAX_LENGTH ? undefined : parse(text.toLowerCase().replace(/\s+|typing\./g, ''));
}

export function describeType(type: ValueType): string {
  return 'of' in type && type.of.kind !== 'any' ? `${type.kind} of ${describeType(type.of)}` : type.kind;
}
