// A JSON Schema ignores what it does not know, so a slip in one is a check that cannot fail.
import type { KeyPath } from '../core/documents.ts';
import { isRecord } from '../core/json.ts';
import { nearest } from '../core/text.ts';
import { listOf } from './fields.ts';

const words = (text: string): string[] => text.split(/\s+/);

const TYPES = words('object array string number integer boolean null');
const OF_SCHEMAS = words(
  'items prefixItems additionalItems additionalProperties unevaluatedItems unevaluatedProperties contains propertyNames allOf anyOf oneOf not if then else',
);
const OF_NAMED_SCHEMAS = words('properties patternProperties dependentSchemas $defs definitions');
const OF_VALUES =
  words(`type enum const required dependentRequired dependencies format pattern minLength maxLength minimum maximum
  exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems uniqueItems minContains maxContains minProperties maxProperties $ref`);
const REMARKS = words(
  '$schema $id $anchor $comment title description default examples deprecated readOnly writeOnly contentEncoding contentMediaType',
);
const KEYWORDS = [...OF_VALUES, ...OF_SCHEMAS, ...OF_NAMED_SCHEMAS, ...REMARKS];

/** The first unknown keyword or type in a schema. Keywords that start with `x-` are the author's own. */
export function schemaSlip(
  schema: unknown,
  path: KeyPath = [],
): { path: KeyPath; reason: string } | undefined {
  if (!isRecord(schema)) return undefined;
  const unknown = (
    what: string,
    word: string,
    known: string[],
    key: string,
  ): { path: KeyPath; reason: string } => {
    const near = nearest(word, known);
    return {
      path: [...path, key],
      reason: `unknown JSON Schema ${what} "${word}".${near ? ` Did you mean "${near}"?` : ''}`,
    };
  };
  for (const [key, value] of Object.entries(schema)) {
    if (!KEYWORDS.includes(key) && !key.startsWith('x-')) return unknown('keyword', key, KEYWORDS, key);
    const type = key === 'type' ? listOf(value).find((name) => !TYPES.includes(name as string)) : undefined;
    if (type !== undefined) return unknown('type', JSON.stringify(type).replaceAll('"', ''), TYPES, key);
    const holdsSeveral = OF_NAMED_SCHEMAS.includes(key) || (OF_SCHEMAS.includes(key) && Array.isArray(value));
    const inner = holdsSeveral
      ? Object.entries(value ?? {})
          .map(([name, each]) => schemaSlip(each, [...path, key, name]))
          .find(Boolean)
      : OF_SCHEMAS.includes(key) && schemaSlip(value, [...path, key]);
    if (inner) return inner;
  }
  const assertsNothing = path.length === 0 && Object.keys(schema).every((key) => REMARKS.includes(key));
  return assertsNothing ? { path, reason: 'allows anything, so it cannot fail' } : undefined;
}
