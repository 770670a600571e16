import { diffArrays } from 'diff';
import { counted, escapeCharacter } from './format.ts';

/** A `gap` stands for text that was left out. */
export interface Span {
  kind: 'same' | 'changed' | 'gap';
  text: string;
}

export interface Difference {
  expected: Span[];
  actual: Span[];
}

/** The part of each text, from their first difference on, that is compared word by word. */
const WINDOW = 20_000;
const MAX_EDITS = 600;
/** Long texts that share less than this are unrelated, and marking nearly all of both would say nothing. */
const MIN_SHARED = 0.2;
const SHORT = 40;

const UNSPACED =
  '\\p{sc=Han}\\p{sc=Hira}\\p{sc=Kana}\\p{sc=Hang}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}';
/** A word, or else one character with its marks: scripts without spaces differ by the character. */
const TOKEN = new RegExp(`(?:(?![${UNSPACED}])[\\p{L}\\p{N}]\\p{M}*){1,24}|[^]\\p{M}*`, 'gu');

/** Moves an index off the middle of a surrogate pair. */
function whole(text: string, index: number): number {
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00 ? index - 1 : index;
}

/** Where to start comparing: a little before the first difference, so that its word is whole. */
function startOf(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return whole(a, Math.max(0, index - SHORT));
}

function append(spans: Span[], kind: Span['kind'], text: string): void {
  // A lone space between two changed words reads as part of one change.
  if (kind === 'changed' && spans.length > 1 && spans.at(-1)?.text === ' ' && spans.at(-1)?.kind === 'same') {
    spans.pop();
    append(spans, kind, ' ');
  }
  const last = spans.at(-1);
  if (last?.kind === kind) last.text += text;
  else if (text) spans.push({ kind, text });
}

const gap = (length: number): Span => ({ kind: 'gap', text: `… ${counted(length, 'character')} …` });

/** Keeps about `limit` characters of `text`, of which `spans` cover the start: changes, and what is near them. */
function shorten(spans: Span[], text: string, limit: number): Span[] {
  const context = text.length <= limit ? limit : Math.ceil(limit / 8);
  const shown: Span[] = [];
  let room = limit;
  let covered = 0;
  for (const [index, span] of spans.entries()) {
    const last = index === spans.length - 1;
    const head = whole(span.text, index === 0 ? 0 : context);
    const tail = whole(span.text, span.text.length - context);
    if (span.kind === 'same' && !last && tail - head > SHORT) {
      append(shown, 'same', span.text.slice(0, head));
      shown.push(gap(tail - head), { kind: 'same', text: span.text.slice(tail) });
      room -= head + context;
      covered += span.text.length;
    } else {
      const kept = span.text.slice(0, whole(span.text, room));
      append(shown, span.kind, kept);
      room -= kept.length;
      covered += kept.length;
      if (kept !== span.text) break;
    }
    if (room <= 0) break;
  }
  return covered < text.length ? [...shown, gap(text.length - covered)] : shown;
}

/** Too many edits to trace: all that follows the shared start counts as changed. */
function coarse(a: string[], b: string[]): { value: string[]; added: boolean; removed: boolean }[] {
  const shared = Math.max(
    0,
    a.length < b.length
      ? b.findIndex((token, at) => token !== a[at])
      : a.findIndex((token, at) => token !== b[at]),
  );
  return [
    { value: a.slice(0, shared), added: false, removed: false },
    { value: a.slice(shared), added: false, removed: true },
    { value: b.slice(shared), added: true, removed: false },
  ];
}

/** Marks what differs between two texts, showing about `limit` characters of each. Time is bounded at any size. */
export function difference(expected: string, actual: string, limit: number): Difference {
  const start = startOf(expected, actual);
  const tokens = (text: string): string[] =>
    text.slice(start, whole(text, start + WINDOW)).match(TOKEN) ?? [];
  const [a, b] = [tokens(expected), tokens(actual)];
  const changes = diffArrays(a, b, { maxEditLength: MAX_EDITS }) ?? coarse(a, b);
  const longest = Math.max(expected.length, actual.length);
  if (longest > start + WINDOW && changes.length > 3) {
    // The two windows end at different places in the text, which is no difference between the texts.
    changes.length = changes.findLastIndex((change) => !change.added && !change.removed) + 1;
  }

  const marked: Difference = { expected: [], actual: [] };
  let shared = start;
  for (const side of [marked.expected, marked.actual]) append(side, 'same', expected.slice(0, start));
  for (const { value, added, removed } of changes) {
    const text = value.join('');
    const kind = added || removed ? 'changed' : 'same';
    if (kind === 'same') shared += text.trim().length;
    if (!added) append(marked.expected, kind, text);
    if (!removed) append(marked.actual, kind, text);
  }

  const unrelated = start === 0 && longest > SHORT && shared < MIN_SHARED * Math.min(longest, WINDOW);
  const side = (spans: Span[], text: string): Span[] =>
    shorten(unrelated ? [{ kind: 'same', text }] : spans, text, limit);
  return { expected: side(marked.expected, expected), actual: side(marked.actual, actual) };
}

const WHITESPACE: Record<string, string> = { ' ': '·', '\t': '→', '\n': '↵\n', '\r': '␍' };

/** A changed span, with what could not otherwise be seen made visible. */
export function reveal(text: string): string {
  return text.replace(/^ +| +$|(?! )[\s\p{Cf}]/gu, (found) =>
    [...found].map((character) => WHITESPACE[character] ?? escapeCharacter(character)).join(''),
  );
}
