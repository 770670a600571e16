// Takes credentials out of recorded text, which is about to go into a file that people commit.
import { isRecord, type Json } from '../core/json.ts';
import { findSecrets, isSecretName, redact } from '../core/secrets.ts';

export const REMOVED = '[redacted]';

/** A shorter value, wherever else it stands, is more likely a word or a reading. */
const MIN_ECHO_LENGTH = 6;
/** This much of a secret is taken for the secret, so one that a reply cuts short goes too. */
const HEAD_LENGTH = 24;
/** Each level doubles the backslashes, so real data never comes near. */
const MAX_ENCODINGS = 8;

const MORE_SECRET_NAMES =
  /(^|_)(AUTH|AUTHORIZATION|COOKIE|JWT|PASS|PASSCODE|PASSPHRASE|PIN|PSK|PWD|SECRETS|PASSWORDS|API_KEYS|(PASSWORD|TOKEN|SECRET)_(HASH|VALUE))$/i;
const PLAIN_KEYS = /(^|_)(SORT|PARTITION|PRIMARY|FOREIGN|ROUTING|CACHE|PUBLIC|IDEMPOTENCY)_KEY$/i;

const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?/g;
const LABEL = /(?<![\w-])([\w-]{1,64})(["']?)\s{0,8}[:=][ \t\r\n]{0,64}/g;
const VALUE =
  /"[^"\\]*(?:\\.[^"\\]*)*"?|'[^'\n]*'?|(?:(?:Bearer|Basic|Digest|Token) +)?(?:\[redacted\]|[^\s,;&"'<>)\]}]+)/iy;
const BRACKET_OR_STRING = /[[\]{}]|"[^"\\]*(?:\\.[^"\\]*)*"?/g;
/** In each of these, the secret is the second group. */
const SHAPES = [
  /(:\/\/[^\s/:@"']{0,256}:)([^\s/"]{1,1024})(?=@)/g,
  /(\bBearer +)((?=[a-z]{0,19}[^a-z\s.,])[\w.~+/=-]{8,})/gi,
  /(^|[^\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g,
];

function namesSecret(label: string): boolean {
  const name = label.replace(/(?<=[a-z\d])(?=[A-Z])|[-. ]/g, '_').replace(/_?\d+$/, '');
  return (isSecretName(name) || MORE_SECRET_NAMES.test(name)) && !PLAIN_KEYS.test(name);
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The string, word, list or object that starts at `start`. One that is never closed runs to the end. */
function valueAt(text: string, start: number): string {
  if (text.startsWith(REMOVED, start)) return '';
  if (text[start] !== '{' && text[start] !== '[') {
    VALUE.lastIndex = start;
    return VALUE.exec(text)?.[0] ?? '';
  }
  let depth = 0;
  BRACKET_OR_STRING.lastIndex = start;
  for (let token = BRACKET_OR_STRING.exec(text); token; token = BRACKET_OR_STRING.exec(text)) {
    if ('[{'.includes(token[0])) depth++;
    else if (']}'.includes(token[0]) && --depth === 0) return text.slice(start, token.index + 1);
  }
  return text.slice(start);
}

type Found = (secret: string, label?: string) => void;

/** Works on the text, so a payload keeps its layout and its digits, and need not be valid JSON. */
function withoutLabelled(text: string, found: Found): string {
  let kept = '';
  let from = 0;
  for (const { 0: label, 1: name = '', 2: labelQuote = '', index } of text.matchAll(LABEL)) {
    if (index < from || !namesSecret(name)) continue;
    const start = index + label.length;
    const value = valueAt(text, start);
    if (/^(|true|false|null|""|'')$/.test(value)) continue;
    const quote = /^["']/.exec(value)?.[0];
    if (quote) found(String(parsed(value) ?? value.slice(1, -1)), name);
    else if (/^[[{]/.test(value))
      for (const [, inner = ''] of value.matchAll(/"([^"]*)"(?!\s*:)/g)) found(inner);
    else if (/\d/.test(value)) found(value.replace(/^\w+ +/, ''));
    kept += text.slice(from, start) + (quote ?? labelQuote) + REMOVED + (quote ?? labelQuote);
    from = start + value.length;
  }
  return kept + text.slice(from);
}

/** A result of `tables.sql` names its columns apart from their values. */
function withoutColumns(text: string, found: Found): string {
  const table = text.startsWith('{"columns":') && parsed(text);
  if (!isRecord(table) || !Array.isArray(table.columns) || !Array.isArray(table.rows)) return text;
  const columns = table.columns.map(String);
  const secret = columns.map(namesSecret);
  if (!secret.includes(true)) return text;
  const hide = (cell: unknown, column: number): unknown => {
    if (!secret[column] || cell === null || typeof cell === 'boolean') return cell;
    found(String(cell), columns[column]);
    return REMOVED;
  };
  return JSON.stringify({
    ...table,
    rows: table.rows.map((row) => (Array.isArray(row) ? row.map(hide) : row)),
  });
}

function withoutShapes(text: string, found: Found): string {
  let kept = '';
  let from = 0;
  for (const { value, index } of findSecrets(text).sort((a, b) => a.index - b.index)) {
    if (index >= from) kept += text.slice(from, index) + REMOVED;
    from = Math.max(from, index + value.length);
  }
  const hide = (_: string, before: string, secret: string): string => {
    found(secret);
    return before + REMOVED;
  };
  return SHAPES.reduce((rest, shape) => rest.replace(shape, hide), kept + text.slice(from));
}

/** Applies `change` to a text, and first to what each JSON string with escapes in it stands for. */
function atEveryEncoding(text: string, change: (text: string) => string, depth = 0): string {
  if (depth === MAX_ENCODINGS) return REMOVED;
  const decoded = text.replace(STRING, (literal) => {
    const inner = literal.includes('\\') && parsed(literal);
    if (typeof inner !== 'string') return literal;
    const changed = atEveryEncoding(inner, change, depth + 1);
    return changed === inner ? literal : JSON.stringify(changed);
  });
  return change(decoded);
}

function textsIn(value: Json): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(textsIn);
  return [String(value)];
}

function mapTexts(value: Json, change: (text: string) => string, found: Found): Json {
  if (typeof value === 'string') return atEveryEncoding(value, change);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, found));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => {
    if (!namesSecret(key) || inner === null || typeof inner === 'boolean')
      return [withoutShapes(redact(key), found), mapTexts(inner, change, found)];
    for (const text of textsIn(inner)) found(text, key);
    return [key, REMOVED];
  });
  return Object.fromEntries(entries);
}

/** Secrets are looked up by their first characters, so that time does not grow with their number. */
function echoRemover(secrets: readonly string[]): (text: string) => string {
  const starts = new Set(secrets.map((secret) => secret.slice(0, MIN_ECHO_LENGTH)));
  const byHead = new Map(secrets.map((secret) => [secret.slice(0, HEAD_LENGTH), secret]));

  function echoEnd(text: string, at: number): number | undefined {
    for (let length = HEAD_LENGTH; length >= MIN_ECHO_LENGTH; length--) {
      const secret = byHead.get(text.slice(at, at + length));
      if (!secret) continue;
      let end = at;
      while (end < text.length && text[end] === secret[end - at]) end++;
      // Tokens of one issuer share a head, so what follows it may be another's tail.
      while (secret.length >= HEAD_LENGTH && /[\w.+/=-]/.test(text[end] ?? '')) end++;
      return end;
    }
    return undefined;
  }

  return (text) => {
    let kept = '';
    let from = 0;
    for (let at = 0; starts.size > 0 && at < text.length; at = Math.max(at + 1, from)) {
      const end = starts.has(text.slice(at, at + MIN_ECHO_LENGTH)) && echoEnd(text, at);
      if (!end) continue;
      kept += text.slice(from, at) + REMOVED;
      from = end;
    }
    return kept + text.slice(from);
  };
}

/**
 * A function that takes the secrets out of any part of `material`. One that is recognised in one place, as a
 * payload's password is, also goes from a reply that repeats it. `known` are secrets that need no recognising.
 */
export function secretRemover(material: Json, known: readonly string[] = []): <T extends Json>(part: T) => T {
  const secrets = new Set<string>();
  const found: Found = (secret, label = '') => {
    // In {"key": "temperature"} the word is more likely a name, which the rest of the case needs.
    const isName = /^key$/i.test(label) && /^[a-z_ ]+$/i.test(secret);
    if (secret.length >= MIN_ECHO_LENGTH && !isName && !REMOVED.includes(secret)) secrets.add(secret);
  };
  const recognise = (text: string): string =>
    withoutLabelled(withoutShapes(withoutColumns(redact(text), found), found), found);
  for (const secret of known) found(secret);
  mapTexts(material, recognise, found);
  const withoutEchoes = echoRemover([...secrets]);
  return <T extends Json>(part: T) => mapTexts(part, (text) => withoutEchoes(recognise(text)), found) as T;
}
