import { redact } from '../core/secrets.ts';
import { truncate } from '../core/text.ts';
import { escapeCharacter } from '../web/format.ts';

/** Control characters but tab and line feed, halves of surrogate pairs, and what reorders or breaks a line. */
const UNSAFE = /(?![\t\n])[\p{Cc}\p{Cs}\u2028-\u202E\u2066-\u2069\uFFFE\uFFFF]/gu;

/** Spells out the characters that a terminal would obey or XML cannot hold. */
export function neutralize(text: string): string {
  return text.replace(UNSAFE, escapeCharacter);
}

/** Text from a user, a skill or a model, fit to show. Keys are hidden before the cut, which could split one. */
export function excerpt(text: string, length: number): string {
  return neutralize(truncate(redact(text), length).replaceAll('\r\n', '\n'));
}

export function oneLine(text: string, length = 200): string {
  return excerpt(text, length).replace(/[\t\n]+/g, ' ');
}

/** The first `limit` items as lines, and a last line for how many are left. */
export function firstOf<T>(
  items: readonly T[],
  limit: number,
  show: (item: T) => string | string[],
  more: (count: number) => string,
): string[] {
  const lines = items.slice(0, limit).flatMap((item) => show(item));
  return items.length > limit ? [...lines, more(items.length - limit)] : lines;
}

/** For XML and HTML, in text and in quoted attributes. */
export function escapeMarkup(text: string): string {
  return text.replace(/[&<>"\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}
