import { expect, test } from 'vitest';
import { refusalOf } from '../../test/support/evalsets.ts';
import { tempProject } from '../../test/support/project.ts';
import { configPathOf, saveCases } from './write.ts';

const FILE = 'evalsets/a/unit.evalset.json';

test('creates a file, and adds only what it does not ask yet', () => {
  const { path, readJson } = tempProject();
  const first = [
    { id: 'x', input: { a: 1, b: 2 }, expect: 'one' },
    { query: 'Go', should_trigger: true },
  ];
  expect(saveCases(path(FILE), 'a', first)).toEqual(first);
  const added = saveCases(path(FILE), 'a', [
    { input: { b: 2, a: 1 }, expect: 'other' },
    { query: ' go', should_trigger: false },
    { id: 'x', input: { a: 2 }, expect: 'two' },
  ]);
  expect(added).toEqual([{ id: 'x-2', input: { a: 2 }, expect: 'two' }]);
  expect(readJson(FILE)).toEqual({ version: 1, skill: 'a', cases: [...first, ...added] });
});

test('a real case replaces the untouched placeholders of its sort, and nothing else', () => {
  const kept = [
    { query: 'Filled in', should_trigger: true, todo: 'Write it' },
    { query: 'TODO: a near miss', should_trigger: false, todo: 'Write it' },
    { input: {}, expect: 'TODO', todo: 'Write it' },
  ];
  const placeholder = { query: 'TODO: a request', should_trigger: true, todo: 'Write it' };
  const { path, readJson } = tempProject({
    [FILE]: { $schema: 's', note: 'mine', cases: [placeholder, ...kept] },
  });
  const more = [
    { query: 'Real', should_trigger: true },
    { prompt: 'p', review: true },
  ];
  saveCases(path(FILE), 'a', more);
  expect(readJson(FILE)).toEqual({ $schema: 's', note: 'mine', cases: [...kept, ...more] });
});

test('writes nothing if a case, or the file, is at fault', () => {
  const good = { query: 'q', should_trigger: true };
  const { path, read, exists } = tempProject({ 'broken.json': '{"cases": [', 'list.json': [good] });
  const error = refusalOf(() => saveCases(path(FILE), 'a', [good, { ...good, query: 'r', reason: 'why' }]));
  expect(error.message).toMatch(/cases\[1\]: unknown key "reason"/);
  expect(exists(FILE)).toBe(false);
  expect(refusalOf(() => saveCases(path('broken.json'), 'a', [good])).code).toBe('INVALID_JSON');
  expect(refusalOf(() => saveCases(path('list.json'), 'a', [good])).code).toBe('NOT_EDD_FORM');
  expect(read('broken.json')).toBe('{"cases": [');
});

test('a config is named for its evalset', () => {
  expect(['unit.evalset.json', 'evals.yaml'].map(configPathOf)).toEqual([
    'unit.evalset.config.json',
    'evals.evalset.config.json',
  ]);
});
