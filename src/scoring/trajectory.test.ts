import { expect, test } from 'vitest';
import { trajectoryFault } from './trajectory.ts';

const calls = (names) => [...names].map((name) => ({ name, args: {} }));
const fault = (expected, actual, match = 'exact', ignoreArgs = false) =>
  trajectoryFault(expected, actual, { match, ignoreArgs });

test.each([
  ['exact', 'ab', 'ab', undefined],
  ['exact', 'ab', 'ba', 'Call 1 is b, expected a.'],
  ['exact', 'ab', 'abc', 'Call 3, c, was not expected.'],
  ['exact', 'ab', 'a', 'b was never called.'],
  ['in_order', 'ab', 'cacb', undefined],
  ['in_order', 'ab', 'ba', 'The calls are out of order: expected b after a.'],
  ['in_order', 'ab', 'b', 'a was never called.'],
  ['any_order', 'ab', 'bca', undefined],
  ['any_order', 'aa', 'ab', 'a was called fewer times than expected.'],
  ['in_order', '', 'a', 'Call 1, a, was not expected.'],
  ['any_order', '', 'a', 'Call 1, a, was not expected.'],
  ['any_order', '', '', undefined],
])('%s: expecting "%s" of "%s"', (match, expected, actual, why) => {
  expect(fault(calls(expected), calls(actual), match)).toBe(why);
});

test('names the call and the argument that differ', () => {
  const actual = [{ name: 'book', args: { guests: [{ age: 3 }], late: true } }];
  const expecting = (args, ...rest) => fault([{ name: 'book', args }], actual, ...rest);
  expect(expecting({ guests: [{ age: 4 }], late: true })).toBe(
    'Call 1, book: guests[0].age is 3, expected 4.',
  );
  expect(expecting({ guests: [{ age: 3 }] }, 'any_order')).toBe(
    'Call 1, book: late is true, expected no such key.',
  );
  expect(expecting({ toString: { $any: true } })).toContain('toString is missing');
  expect(expecting({}, 'exact', true)).toBeUndefined();
  expect(expecting(undefined)).toBeUndefined();
});

test.each([
  [{ $any: true }, [null, 0], []],
  [{ $regex: '^\\d+$' }, ['12'], ['1a', 12]],
  [{ $contains: 'cat' }, ['a cat', ['cat']], ['dog', ['cats'], null]],
  [{ $one_of: [1, { a: { $any: true } }] }, [1, { a: 2 }], ['1', {}]],
  [{ $range: [1, 3] }, [1, 3], [3.1, '2']],
])('the matcher %j', (matcher, accepted, refused) => {
  const fits = (value) => !fault([{ name: 'f', args: { value: matcher } }], [{ name: 'f', args: { value } }]);
  expect([...accepted, ...refused].filter(fits)).toEqual(accepted);
});

test('in any order, a loose expectation gives way to a strict one', () => {
  const expecting = (...values) => values.map((n) => ({ name: 'f', args: { n } }));
  expect(
    fault(expecting({ $any: true }, { $range: [1, 2] }, 1), expecting(1, 2, 3), 'any_order'),
  ).toBeUndefined();
  expect(fault(expecting({ $any: true }, 1, 1), expecting(1, 2, 3), 'any_order')).toBeDefined();
});
