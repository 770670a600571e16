import { redact } from './secrets.ts';

const hide = (_key: string, part: unknown): unknown => (typeof part === 'string' ? redact(part) : part);

/** A replacer slows `JSON.stringify` several times over, so it is used only where there is something to hide. */
function holdsSecret(value: unknown): boolean {
  if (typeof value === 'string') return redact(value) !== value;
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsSecret);
}

/**
 * JSON with keys hidden inside each string. Redacting the finished text would miss a key that JSON
 * escapes, and would break the document where a numeric password matches a number.
 */
export function redactedJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, holdsSecret(value) ? hide : undefined, indent);
}
