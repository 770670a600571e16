import { expect, test } from 'vitest';
import { type Files, tempProject } from '../../test/support/project.ts';
import { portablePath } from '../core/paths.ts';
import { findEvalsets } from './discover.ts';

const QUERIES = [{ query: 'q', should_trigger: true }];

function find(
  files: Files,
  only?: string[],
  folders: Record<string, string> = { a: 'skills/a', b: 'skills/b-folder' },
) {
  const { root, path } = tempProject(files);
  const skills = Object.entries(folders).map(([name, folder]) => ({ name, path: path(folder) }));
  const { evalsets, problems } = findEvalsets(root, skills, { only: only && new Set(only) });
  return {
    found: evalsets.map(({ file, skill }) => `${skill} ${portablePath(root, file)}`),
    problems: problems.map(({ severity, code, file }) => `${severity} ${code} ${portablePath(root, file)}`),
  };
}

const EVERYWHERE = {
  'evalsets/a/trigger.evalset.json': { skill: 'a', cases: QUERIES },
  'skills/a/tests/deep/queries.jsonl': JSON.stringify(QUERIES[0]),
  'skills/b-folder/evals/evals.json': {
    skill_name: 'b-folder',
    evals: [{ prompt: 'p', expected_output: 'o' }],
  },
  'evalsets/loose.json': { skill: 'a', cases: QUERIES },
  'evals/b/triggering.json': QUERIES,
  'evals/named.yaml': 'skill: a\nshould_trigger: [q]',
};

test('finds evalsets in each place, and gives each its skill', () => {
  expect(find(EVERYWHERE)).toEqual({
    found: [
      'a evalsets/a/trigger.evalset.json',
      'a skills/a/tests/deep/queries.jsonl',
      'b skills/b-folder/evals/evals.json',
      'a evalsets/loose.json',
      'b evals/b/triggering.json',
      'a evals/named.yaml',
    ],
    problems: [],
  });
});

test("`only` leaves out other skills' evalsets and their problems", () => {
  const files = { ...EVERYWHERE, 'evalsets/a/unit.evalset.json': '{', 'evalsets/gone/t.json': QUERIES };
  expect(find(files, ['b'])).toEqual({
    found: ['b skills/b-folder/evals/evals.json', 'b evals/b/triggering.json'],
    problems: [],
  });
  expect(find(files).problems).toEqual([
    'error INVALID_JSON evalsets/a/unit.evalset.json',
    'error UNKNOWN_SKILL evalsets/gone',
  ]);
});

test("the project's evals/ belongs to its only skill, once, and among several to none", () => {
  const files = { 'evals/trigger-eval.json': QUERIES };
  expect(find(files, undefined, { a: '.' }).found).toEqual(['a evals/trigger-eval.json']);
  expect(find(files)).toEqual({ found: [], problems: ['warning EVALSET_UNOWNED evals/trigger-eval.json'] });
  expect(find({ 'evals/x.json': { skill: 'c', cases: QUERIES } }).problems).toEqual([
    'error UNKNOWN_SKILL evals/x.json',
  ]);
});

test('what looks like an evalset and cannot be read is an error', () => {
  const { problems } = find({
    'skills/a/evals/cut.json': '[{"query": "q", "should_trigger": tr',
    'skills/a/evals/evals.json': { tests: 3 },
    'skills/a/evals/queries.json': Buffer.from(`\uFEFF${JSON.stringify(QUERIES)}`, 'utf16le'),
    'skills/a/evals/slip.json': { skill: 'a', case: [{ prompt: 'p', expect: 'e' }] },
  });
  expect(problems.map((problem) => problem.split(' ')[1])).toEqual([
    'INVALID_JSON',
    'UNKNOWN_DIALECT',
    'FILE_NOT_UTF8',
    'INVALID_FILE',
  ]);
});

test('fixtures, configs and results are left alone', () => {
  const result = { query: 'q', should_trigger: true, trigger_rate: 1, pass: true };
  const files = {
    'skills/a/evals/evals.json': { evals: [{ prompt: 'p', expected_output: 'o', files: ['sample.json'] }] },
    'skills/a/evals/sample.json': QUERIES,
    'skills/a/evals/files/evals.json': '{',
    'skills/a/evals/a-workspace/iteration-1/trigger-eval.json': QUERIES,
    'skills/a/evals/mock/SKILL.md': '',
    'skills/a/evals/mock/evals/evals.json': '{',
    'skills/a/evals/last-run.json': { skill_name: 'a', results: [result] },
    'skills/a/evals/rates.json': [result],
    'skills/a/tests/.adk/eval_history/x.evalset.json': '{',
    'skills/a/tests/test_config.json': { criteria: {} },
    'skills/a/tests/broken.json': '{"name": ',
    'skills/a/tests/parser.json': { cases: [{ input: '1+1', output: 2 }] },
    'skills/a/tests/sentiment.json': [{ text: 'good', label: 'positive' }],
  };
  expect(find(files)).toEqual({ found: ['a skills/a/evals/evals.json'], problems: [] });
});
