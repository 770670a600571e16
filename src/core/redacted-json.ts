import { jsonHoldsSecret, redact } from './secrets.ts';

const hide = (_key: string, part: unknown): unknown => (typeof part === 'string' ? redact(part) : part);

/**
 * JSON with keys hidden inside each string. Redacting the finished text would miss a key that JSON
 * escapes, and would break the document where a numeric password matches a number.
 */
export function redactedJson(value: unknown, indent?: number): string {
  const json = JSON.stringify(value, undefined, indent);
  // A replacer is several times slower, so it is used only where there is something to hide.
  return json !== undefined && jsonHoldsSecret(json) ? JSON.stringify(value, hide, indent) : json;
}
