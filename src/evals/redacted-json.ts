import { redact } from '../core/secrets.ts';

/**
 * JSON with keys hidden inside each string. Redacting the finished text would miss a key that JSON
 * escapes, and would break the document where a numeric password matches a number.
 */
export function redactedJson(value: unknown, indent?: number): string {
  const json = JSON.stringify(value, null, indent);
  if (!json.includes('\\') && redact(json) === json) return json;
  return JSON.stringify(value, (_, part) => (typeof part === 'string' ? redact(part) : part), indent);
}
