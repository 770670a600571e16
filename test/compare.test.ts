import { expect, test } from 'vitest';
import { tempProject } from './support/project.ts';
import { recordRun, triggerCase, unitCase, unjudged } from './support/runs.ts';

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

test('one model case that flips is listed, and is within the noise', async () => {
  const project = tempProject();
  const { id } = recordRun(project.root, [triggerCase('slugify', 'fires', 'query', ['slugify'])]);
  recordRun(project.root, [triggerCase('slugify', 'fires', 'query', [null])]);
  const { code, stdout } = await project.edd('compare', id);
  expect(code).toBe(0);
  expect(stdout).toMatch(/slugify › fires[\s\S]*1 broke and 0 fixed, within the noise \(p = 0.50\)/);
});

test('with nothing to compare, it does not pass', async () => {
  const project = tempProject();
  const first = recordRun(project.root, [unitCase('a')]).id;
  const second = recordRun(project.root, [unitCase('b')]).id;
  const results = await Promise.all(
    [[], [second], [first, second]].map((refs) => project.edd('compare', ...refs)),
  );
  expect(results).toMatchObject([
    { code: 2, text: expect.stringContaining('No run before') },
    { code: 2, text: expect.stringContaining('compared with itself') },
    { code: 3, text: expect.stringContaining('No case has a verdict in both runs.') },
  ]);
});
