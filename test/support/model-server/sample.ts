interface Schema {
  [keyword: string]: unknown;
  type?: string | string[];
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  $ref?: string;
  $defs?: Record<string, Schema>;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  prefixItems?: Schema[];
  minItems?: number;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
}

/** A small value that a JSON Schema accepts. Patterns and formats are not followed. */
export function sampleOf(schema: Schema, root = schema, depth = 0): unknown {
  const inner = (part: Schema = {}) => sampleOf(part, root, depth + 1);
  if ('const' in schema) return schema.const;
  if (schema.enum) return schema.enum[0];
  if (schema.$ref) return inner(root.$defs?.[schema.$ref.replace('#/$defs/', '')] ?? root);
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return inner(choices[0]);
  switch ([schema.type].flat()[0]?.toLowerCase()) {
    case 'object':
      return Object.fromEntries((schema.required ?? []).map((key) => [key, inner(schema.properties?.[key])]));
    case 'array':
      return (
        schema.prefixItems?.map(inner) ??
        Array.from({ length: schema.minItems ?? (depth < 4 ? 1 : 0) }, () => inner(schema.items))
      );
    case 'integer':
    case 'number':
      return (
        schema.minimum ??
        Math.min((schema.exclusiveMinimum ?? 0) + 1, schema.maximum ?? Number.POSITIVE_INFINITY)
      );
    case 'boolean':
      return true;
    case 'null':
      return null;
    default:
      return 'sample'.padEnd(schema.minLength ?? 0, 'e').slice(0, schema.maxLength);
  }
}
