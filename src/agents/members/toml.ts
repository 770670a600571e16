import type { Document, KeyPath } from '../../core/documents.ts';
import { EddError, messageOf } from '../../core/errors.ts';
import { requireLazily } from '../../core/package.ts';

/** Far above the longest prompt that anyone keeps in an agent's file. */
const MAX_LENGTH = 2 ** 20;
/** The group is the start of a statement. The rest skips comments and long strings. */
const STATEMENT = /^([ \t]*\[|[\w"'. \t-]+=)|#.*|"""[\s\S]*?"""|'''[\s\S]*?'''/gm;

const toml = (): typeof import('smol-toml') => requireLazily('smol-toml');

function holds(value: unknown, path: KeyPath): boolean {
  return path.reduce((inner, key) => (inner as Record<PropertyKey, unknown>)?.[key], value) !== undefined;
}

/** The parser keeps no positions, so this finds the last statement that the value does not come before. */
function lineOf(text: string, whole: unknown, path: KeyPath): number {
  if (!holds(whole, path)) return lineOf(text, whole, path.slice(0, -1));
  const starts = [...text.matchAll(STATEMENT)].flatMap((match) => (match[1] ? match.index : []));
  const upTo = (at: number): unknown => {
    try {
      return toml().parse(text.slice(0, starts[at]));
    } catch {
      // This line only looks like a statement: it is inside a list.
      return undefined;
    }
  };
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    let at = middle;
    let before = upTo(at);
    while (!before && at < high) before = upTo(++at);
    if (before && !holds(before, path)) low = at;
    else high = middle - 1;
  }
  return text.slice(0, starts[low] ?? 0).split('\n').length;
}

/** A TOML text as plain JSON data, in which a date is a string. */
export function parseToml(source: string, file: string): Document {
  if (source.length > MAX_LENGTH) {
    throw new EddError('INVALID_TOML', 'The file is over the limit of a million characters.', { file });
  }
  const text = source.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  try {
    const value: unknown = JSON.parse(JSON.stringify(toml().parse(text, { maxDepth: 100 })));
    return { file, value, lineOf: (path) => lineOf(text, value, path) };
  } catch (cause) {
    const [reason] = messageOf(cause).replace('Invalid TOML document: ', '').split('\n');
    throw new EddError('INVALID_TOML', `Not valid TOML: ${reason}.`, {
      file,
      line: (cause as { line?: number }).line,
      hint: 'Text goes in straight quotes, and each key and [table] is written once.',
    });
  }
}
