import { expect, test } from 'vitest';
import { refusalOf } from '../../test/support/evalsets.ts';
import { parseDocument } from './documents.ts';

const refusal = (text: string, file = 'a.json') => refusalOf(() => parseDocument(text, file));

test('broken JSON, JSON Lines and YAML are named with their line', () => {
  expect(refusal('{\n"a": 1,\n}')).toMatchObject({ code: 'INVALID_JSON', line: 3, file: 'a.json' });
  expect(refusal('// note\n{"a": 1}\n\n{"a" 2}', 'a.JSONL')).toMatchObject({ code: 'INVALID_JSON', line: 4 });
  expect(refusal('a: 1\na: 2', 'a.yml')).toMatchObject({ code: 'INVALID_YAML', line: 2 });
  expect(refusal(' \n').message).toBe('The file is empty.');
});

test('a repeated key is refused, unless nothing is lost', () => {
  expect(refusal('{"x": {"a": 1,\n"a": 2}}')).toMatchObject({ code: 'DUPLICATE_KEY', line: 2 });
  expect(refusal(String.raw`{"a\\": 1, "a\\": 2}`).code).toBe('DUPLICATE_KEY');
  expect(refusal(String.raw`{"a": ":", "\u0061": "{\"b\": 1}"}`).code).toBe('DUPLICATE_KEY');
  expect(parseDocument('{"a": 1, "a": 1, "b": ": c"}', 'a.json').value).toEqual({ a: 1, b: ': c' });
});

test('nesting is limited, whether or not the text is valid', () => {
  const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
  expect(parseDocument(nested(100), 'a.json').value).toHaveLength(1);
  expect(refusal(nested(101)).code).toBe('TOO_DEEP');
  expect(refusal(nested(100_000)).code).toBe('TOO_DEEP');
  expect(refusal('['.repeat(100_000)).code).toBe('TOO_DEEP');
  expect(refusal('&a [*a]', 'a.yaml').code).toBe('TOO_DEEP');
  expect(refusal(nested(5_000), 'a.yaml').code).toMatch(/TOO_DEEP|INVALID_YAML/);
  expect(refusal('#'.repeat(11 * 2 ** 20), 'a.yaml').code).toBe('TOO_LARGE');
});

test('JSON Lines may end its lines in any way, or be one JSON list', () => {
  for (const text of ['{"a": 1}\r{"a": 2}', '[{"a": 1},\n{"a": 2}]']) {
    expect(parseDocument(text, 'a.jsonl').value).toEqual([{ a: 1 }, { a: 2 }]);
  }
});

test('a value can be traced to its line', () => {
  expect(parseDocument('{"a": [\n1,\n2]}', 'a.json').lineOf(['a', 1, 'missing'])).toBe(3);
  expect(parseDocument('# note\n1\n\n2', 'a.jsonl').lineOf([1])).toBe(4);
  expect(parseDocument('a:\n  - 1\n  - 2', 'a.yaml').lineOf(['a', 1])).toBe(3);
});
