import { type Schema, Validator } from '@cfworker/json-schema';
import { memoize } from '../core/collections.ts';
import type { Json, JsonObject } from '../core/json.ts';
import { withTimeLimit } from './patterns.ts';

/** The keywords that run a regular expression. */
const MAY_BACKTRACK = /"(?:pattern|patternProperties|format)":/;

const compile = memoize((source: string): ((value: Json) => string | undefined) => {
  const schema: Schema = JSON.parse(source);
  const validator = new Validator(schema, schema.$schema ? undefined : '2020-12');
  const firstFault = (value: Json): string | undefined => {
    // The innermost error comes last and says most, unless it is about one choice among several.
    const { errors } = validator.validate(value);
    const fault =
      errors.find(({ keyword }) => keyword === 'anyOf' || keyword === 'oneOf') ??
      errors.findLast(({ keyword }) => keyword !== 'false') ??
      errors[0];
    return fault && `At ${decodeURI(fault.instanceLocation)}: ${fault.error}`;
  };
  return MAY_BACKTRACK.test(source) ? (value) => withTimeLimit(source, () => firstFault(value)) : firstFault;
});

/** Says where `value` breaks a JSON Schema, or gives undefined when it does not. */
export function schemaFault(schema: JsonObject, value: Json): string | undefined {
  return compile(JSON.stringify(schema))(value);
}
