import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filterFault, filtersOverlap } from './topics.ts';

const WORDS = ['a', 'b', '', '$s'];
const topicsOf = (depth: number): string[] =>
  depth === 1
    ? WORDS
    : [...WORDS, ...topicsOf(depth - 1).flatMap((rest) => WORDS.map((w) => `${w}/${rest}`))];
const TOPICS = topicsOf(4);

function matches(filter: string, topic: string) {
  if (/^[+#]/.test(filter) && topic.startsWith('$')) return false;
  const pattern = filter
    .replaceAll('$', '\\$')
    .replaceAll('+', '[^/]*')
    .replace('/#', '(/.*)?')
    .replace('#', '.*');
  return new RegExp(`^${pattern}$`).test(topic);
}

const filter = fc
  .tuple(fc.array(fc.constantFrom(...WORDS, '+'), { maxLength: 3 }), fc.boolean())
  .map(([levels, open]) => [...levels, ...(open ? ['#'] : [])].join('/'))
  .filter((text) => !filterFault(text));

test('two filters overlap exactly when some topic matches both', () => {
  fc.assert(
    fc.property(filter, filter, (a, b) => {
      expect(filtersOverlap(a, b)).toBe(TOPICS.some((topic) => matches(a, topic) && matches(b, topic)));
    }),
    { seed: 7, numRuns: 600 },
  );
});

test.each(['', 'a/#/b', 'a+', 'a/b#', 'a\0', '\ud800'])('%j is no filter', (text) => {
  expect(filterFault(text)).toBeDefined();
});
