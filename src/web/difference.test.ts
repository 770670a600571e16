import fc from 'fast-check';
import { expect, test } from 'vitest';
import { difference, reveal, type Span } from './difference.ts';

const draw = (spans: Span[]) =>
  spans.map(({ kind, text }) => ({ same: text, changed: `[${text}]`, gap: '…' })[kind]).join('');
const drawn = (expected: string, actual: string, limit = 600) =>
  Object.values(difference(expected, actual, limit)).map(draw);

test.each([
  [
    'it has been cancelled',
    'it has not been cancelled',
    'it has been cancelled',
    'it has [not ]been cancelled',
  ],
  ['十時に伺います', '十時に行きます', '十時に[伺い]ます', '十時に[行き]ます'],
  ['好き😀です', '好き😁です', '好き[😀]です', '好き[😁]です'],
  ['', 'x', '', '[x]'],
])('marks what differs in %j', (expected, actual, ...sides) => {
  expect(drawn(expected, actual)).toEqual(sides);
});

test('each side spells its own text, and short texts that differ have a mark', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n', '語', '😀', '\u0301'), maxLength: 20 });
  fc.assert(
    fc.property(text, text, (a, b) => {
      const { expected, actual } = difference(a, b, 600);
      expect([expected, actual].map((spans) => spans.map((span) => span.text).join(''))).toEqual([a, b]);
      expect([...expected, ...actual].some(({ kind }) => kind === 'changed')).toBe(a !== b);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('finds one word in the middle of megabytes, and shows little else', () => {
  const half = Array.from({ length: 150_000 }, (_, index) => `w${index} `).join('');
  const [expected, actual] = drawn(`${half}left ${half}`, `${half}a longer right ${half}`);
  expect(expected).toMatch(/^…[^[]+\[left\][^[]+…$/);
  expect(actual).toMatch(/^…[^[]+\[a longer right ?\][^[]+…$/);
  expect(actual.length).toBeLessThan(800);
});

test('texts with too many edits to trace are marked from the first', () => {
  const start = 'A shared opening that is long enough to matter: ';
  const [expected] = drawn(start + 'ab '.repeat(400_000), start + 'cd-'.repeat(400_000));
  expect(expected).toMatch(/^A shared.*: \[ab ab .*\]…$/);
});

test('unrelated texts are shown plainly', () => {
  const reply = 'A long reply that talks about something else altogether.';
  expect(drawn('refund', reply)).toEqual(['refund', reply]);
});

test('invisible changes are made visible', () => {
  expect(reveal(' a b\t\u200b\u00a0\r\n  ')).toBe('·a b→\\u{200b}\\u{a0}␍↵\n··');
});
