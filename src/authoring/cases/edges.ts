// Values at and just past the limits of a JSON Schema. Which side each is on is for the skill's own Input to say.
import type { Json, JsonObject } from '../../core/json.ts';

/** The keywords of JSON Schema that edges are made from. */
export interface Shape {
  type?: string | string[];
  anyOf?: Shape[];
  enum?: Json[];
  const?: Json;
  default?: Json;
  examples?: Json[];
  format?: string;
  pattern?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  items?: Shape;
  properties?: Record<string, Shape>;
  required?: string[];
}

export interface Edge {
  parameter: string;
  /** Such as `above-max`. */
  label: string;
  input: JsonObject;
  /** It lies on a limit. The others are meant to be refused. */
  onBoundary: boolean;
}

type Value = [label: string, value: Json | undefined, onBoundary: boolean];

/** Longer texts and lists would swamp an evalset that people have to read. */
const MAX_SIZE = 2000;
const MAX_CHOICES = 10;

const FORMATS: Record<string, string> = {
  email: 'ada@example.com',
  uri: 'https://example.com/',
  uuid: '123e4567-e89b-42d3-a456-426614174000',
  date: '2024-02-29',
  'date-time': '2024-02-29T12:00:00Z',
};

/** Of a nullable value or a union, the first kind that is not null. */
function mainShape(shape: Shape): Shape {
  const [type] = [shape.type].flat();
  return { ...shape, type, ...shape.anyOf?.find((branch) => branch.type !== 'null') };
}

function sampleNumber({ type, minimum, maximum, exclusiveMinimum, exclusiveMaximum }: Shape): number {
  const [low, high] = [minimum ?? exclusiveMinimum, maximum ?? exclusiveMaximum];
  const middle = low === undefined ? Math.min(1, (high ?? 2) - 1) : (low + (high ?? low + 2)) / 2;
  return type === 'integer' ? Math.round(middle) : middle;
}

/** A plain value that the schema is likely to accept. */
export function sampleOf(written: Shape): Json {
  const shape = mainShape(written);
  const given = shape.const ?? shape.default ?? shape.examples?.[0] ?? shape.enum?.[0];
  if (given !== undefined) return given;
  const { items = {}, minItems = 1, minLength = 0, properties = {}, required = [] } = shape;
  switch (shape.type) {
    case 'integer':
    case 'number':
      return sampleNumber(shape);
    case 'boolean':
      return true;
    case 'array':
      return Array.from({ length: Math.min(minItems, MAX_SIZE) }, () => sampleOf(items));
    case 'object':
      return Object.fromEntries(required.map((key) => [key, sampleOf(properties[key] ?? {})]));
    default:
      return (
        FORMATS[shape.format ?? ''] ??
        'sample'.padEnd(Math.min(minLength, MAX_SIZE), 'a').slice(0, shape.maxLength)
      );
  }
}

function numberValues({ type, minimum, maximum, exclusiveMinimum, exclusiveMaximum }: Shape): Value[] {
  const limit = (side: 'min' | 'max', inclusive?: number, exclusive?: number): Value[] => {
    const [past, step] = side === 'min' ? (['below', -1] as const) : (['above', 1] as const);
    const last = inclusive ?? (type === 'integer' && exclusive !== undefined ? exclusive - step : undefined);
    if (last === undefined) return exclusive === undefined ? [] : [[`${past}-${side}`, exclusive, false]];
    return [
      [side, last, true],
      [`${past}-${side}`, last + step, false],
    ];
  };
  return [...limit('min', minimum, exclusiveMinimum), ...limit('max', maximum, exclusiveMaximum)];
}

function sizeValues(make: (size: number) => Json, min = 0, max = Number.POSITIVE_INFINITY): Value[] {
  const sizes: [string, number, boolean][] = [
    [min === 0 ? 'empty' : 'shortest', min, true],
    ['too-short', min - 1, false],
    ['longest', max, true],
    ['too-long', max + 1, false],
  ];
  return sizes.flatMap(([label, size, on]) =>
    size >= 0 && size <= MAX_SIZE ? [[label, make(size), on]] : [],
  );
}

function valuesOf(shape: Shape): Value[] {
  if (shape.enum) {
    const choices = shape.enum
      .slice(0, MAX_CHOICES)
      .map((choice, at): Value => [`choice-${at + 1}`, choice, true]);
    return [...choices, ['not-a-choice', 'none of the choices', false]];
  }
  switch (shape.type) {
    case 'integer':
      return [...numberValues(shape), ['fraction', sampleNumber(shape) + 0.5, false]];
    case 'number':
      return numberValues(shape);
    case 'string':
      return [
        ...sizeValues((size) => 'a'.repeat(size), shape.minLength, shape.maxLength),
        ...(shape.pattern || shape.format ? [['malformed', '? !', false] as Value] : []),
      ];
    case 'array':
      return sizeValues(
        (size) => Array(size).fill(sampleOf(shape.items ?? {})),
        shape.minItems,
        shape.maxItems,
      );
    default:
      return [];
  }
}

/** `base`, with one parameter at a time left out, mistyped or pushed to a limit. */
export function edgesOf({ properties = {}, required = [] }: Shape, base: JsonObject): Edge[] {
  return Object.entries(properties).flatMap(([parameter, written]) => {
    const shape = mainShape(written);
    const values: Value[] = [
      ...(required.includes(parameter) ? [['missing', undefined, false] as Value] : []),
      ['wrong-type', shape.type === 'string' ? 7 : 'seven', false],
      ...valuesOf(shape),
    ];
    const { [parameter]: _, ...without } = base;
    return values.map(([label, value, onBoundary]) => ({
      parameter,
      label,
      input: value === undefined ? without : { ...base, [parameter]: value },
      onBoundary,
    }));
  });
}
