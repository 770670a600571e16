import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { CaseResult, RunHeader } from '../src/evals/results.ts';
import { readWholeRun } from '../src/evals/shards.ts';
import { render as annotations } from '../src/reports/github.ts';
import { tempProject } from './support/project.ts';
import { recordRun, runOf, triggerCase, unitCase, variedCases } from './support/runs.ts';

const HOSTILE = '</pre>]]><b a="1">& | `x` @team\n::error::forged\r\u001b[2J\u0000\u202e\ud800';

function projectWith(cases: CaseResult[], header: Partial<RunHeader> = {}, env: Record<string, string> = {}) {
  const project = tempProject({ 'edd.config.json': {} }, env);
  recordRun(project.root, cases, header);
  return project;
}

test('each format keeps hostile text as text, and hides keys', async () => {
  const key = 'a-secret"key<123456';
  const hostile = unitCase(`id${HOSTILE}`, `${key} one ${HOSTILE}`, `${key}7 two ${HOSTILE}`, {
    input: HOSTILE,
  });
  const project = projectWith([hostile], {}, { SERVICE_API_KEY: key });
  const names = ['terminal', 'json', 'junit', 'markdown', 'github', 'html'];
  const { code } = await project.edd('report', ...names.map((name) => `--reporter=${name}=out/${name}`));
  const [terminal, json, junit, markdown, github, html] = names.map((name) => project.read(`out/${name}`));
  expect(code).toBe(1);
  for (const text of [terminal, json, junit, markdown, github, html]) {
    expect(text).toContain('redacted');
    expect(text).not.toContain('a-secret');
  }
  for (const text of [terminal, junit, markdown, github])
    expect(text).not.toMatch(/(?!\n)[\p{Cc}\u202e\ufffd]/u);
  for (const text of [junit, markdown, html]) expect(text).not.toContain('<b a=');
  expect(JSON.parse(json).cases[0].input).toBe(HOSTILE);
  expect(junit).not.toMatch(/\]\]>|&(?!#\d+;)/);
  expect(terminal).not.toMatch(/^\s*::/m);
  expect(github.trimEnd().split('\n')).toHaveLength(1);
});

test('--json takes stdout, moves the rest to stderr, and can be reported again', async () => {
  const project = projectWith(variedCases());
  const first = await project.edd('report', '--json', '--reporter', 'github');
  expect(first.json()).toMatchObject({ version: 1, status: 'failed', summary: { failed: 5, errors: 2 } });
  expect(first.stderr).toMatch(/FAILED[\s\S]*::error /);
  project.write({ 'saved.json': `\ufeff${first.stdout.replaceAll('\n', '\r\n')}` });
  expect(readWholeRun(project, [project.path('saved.json')])).toEqual(first.json());
});

test('a killed run is incomplete in every format, and stays so once saved', async () => {
  const { header, report } = runOf([unitCase('a')]);
  const lines = [{ header }, { case: report.cases[0] }].map((line) => JSON.stringify(line));
  const project = tempProject({ 'killed.jsonl': lines.join('\n') });
  const killed = await project.edd(
    'report',
    'killed.jsonl',
    '--reporter=json=saved.json',
    '--reporter=junit',
    '--reporter=github',
  );
  expect(killed.code).toBe(3);
  expect(killed.stdout).toMatch(/<testsuites [^>]*errors="1"/);
  expect(killed.stderr).toMatch(/INCOMPLETE[\s\S]*::error title=Incomplete run/);
  expect(readWholeRun(project, [project.path('saved.json')]).status).toBe('error');
});

test('annotations point at the line of the case, from the root of the checkout', () => {
  const project = projectWith([
    unitCase('plain', 'a', 'b%'),
    triggerCase('slugify', 'c0ffee', 'A URL, "please"', [null]),
  ]);
  project.write({
    'evalsets/slugify/unit.evalset.json': { cases: [{ id: 'plainer', input: 'plain' }, { id: 'plain' }] },
    'evalsets/slugify/trigger.evalset.json': [{ query: 'other' }, { query: 'A URL, "please"' }],
  });
  vi.stubEnv('GITHUB_WORKSPACE', project.path('evalsets'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const stdout = annotations(readWholeRun(project, []), project.root).join('');
  expect(stdout).toMatch(
    /^::error file=slugify\/unit.evalset.json,line=8,title=slugify › plain::.*%0A {2}actual: b%25%0A/m,
  );
  expect(stdout).toMatch(/^::error file=slugify\/trigger.evalset.json,line=6,/m);
});

describe('shards', () => {
  const queries = Array.from({ length: 10 }, (_, index) =>
    triggerCase('slugify', `q${index}`, 'query', [index ? 'slugify' : null]),
  );
  const shard = (index: number, more: Partial<RunHeader> = {}) =>
    runOf(queries.slice(5 * index - 5, 5 * index), { shard: { index, count: 2, plan: 'p' }, ...more }).report;

  test('are judged as one run', () => {
    const project = tempProject({ 'shards/one/run.json': shard(1), 'shards/two/run.json': shard(2) });
    expect(shard(1).status).toBe('failed');
    expect(readWholeRun(project, [project.path('shards')])).toMatchObject({
      status: 'passed',
      planned: 10,
      usage: { requests: 10 },
      evalsets: [{ recall: { passed: 9, of: 10 } }],
    });
  });

  test('are refused unless they make one whole plan', () => {
    const sets = {
      'Missing 1 of 2 shards: 1.': [true, shard(2)],
      'Shard 2/2 stopped after 5 of 6 cases.': [true, shard(1), shard(2, { planned: 6 })],
      'Shard 1/2 is given twice.': [false, shard(1), shard(1), shard(2)],
      'different models': [false, shard(1), shard(2, { model: 'other' })],
      'different sets of cases': [false, shard(1), shard(2, { shard: { index: 2, count: 2, plan: 'q' } })],
      'is not a shard': [false, shard(1), shard(2, { shard: undefined })],
    };
    for (const [message, [incomplete, ...runs]] of Object.entries(sets)) {
      const project = tempProject(
        Object.fromEntries(runs.map((run, index) => [`shards/${index}.json`, run])),
      );
      expect(() => readWholeRun(project, [project.path('shards')])).toThrow(
        expect.objectContaining({ incomplete, message: expect.stringContaining(message) }),
      );
    }
  });
});
