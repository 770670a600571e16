import { expect, test } from 'vitest';
import { compareRuns } from '../src/evals/compare.ts';
import { readPair } from '../src/evals/run-pair.ts';
import { printComparison } from '../src/reports/terminal/comparison.ts';
import { tempProject } from './support/project.ts';
import { recordRun, triggerCase, unitCase, unjudged } from './support/runs.ts';

function compared(project, ...refs) {
  const comparison = compareRuns(...readPair(project, ...refs));
  const printed = [];
  printComparison(comparison, { write: (text) => printed.push(text) });
  return { status: comparison.status, text: printed.join('') };
}

test('the latest run is compared with the last one that judged the same cases', async () => {
  const project = tempProject();
  const before = recordRun(project.root, [unitCase('plain'), unitCase('empty', 'a', 'b')]);
  recordRun(project.root, [unitCase('plain', 'a', 'a', { skill: 'other' })]);
  recordRun(project.root, [unjudged(unitCase('plain'), 'error', 'Down.')]);
  const after = recordRun(project.root, [
    unitCase('plain', 'a', 'b'),
    unitCase('empty'),
    unitCase('new', 'a', 'b'),
  ]);

  const { code, stderr, json } = await project.edd('compare', '--json', '--html', 'diff.html');
  expect([code, json()]).toMatchObject([
    1,
    { before: { id: before.id }, after: { id: after.id }, broken: [{ id: 'plain' }] },
  ]);
  expect(stderr).toMatch(
    /Broken {2}1\n {2}✓ → ✗ slugify › plain[\s\S]*Fixed {2}1\n {2}✗ → ✓ slugify › empty/,
  );
  expect(stderr).toContain('REGRESSION 1 deterministic case broke.\n  1 added case failed');
  expect(project.read('diff.html')).toContain('<title>Regression');
});

test('one model case that flips is listed, and is within the noise', () => {
  const project = tempProject();
  const { id } = recordRun(project.root, [triggerCase('slugify', 'fires', 'query', ['slugify'])]);
  recordRun(project.root, [triggerCase('slugify', 'fires', 'query', [null])]);
  const { status, text } = compared(project, id);
  expect(status).toBe('passed');
  expect(text).toMatch(/slugify › fires[\s\S]*1 broke and 0 fixed, within the noise \(p = 0.50\)/);
});

test('with nothing to compare, it does not pass', () => {
  const project = tempProject();
  const first = recordRun(project.root, [unitCase('a')]).id;
  const second = recordRun(project.root, [unitCase('b')]).id;
  expect(() => compared(project)).toThrow('No run before');
  expect(() => compared(project, second)).toThrow('compared with itself');
  expect(compared(project, first, second)).toEqual({
    status: 'error',
    text: expect.stringContaining('No case has a verdict in both runs.'),
  });
});
