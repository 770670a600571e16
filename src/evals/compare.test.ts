import { expect, test } from 'vitest';
import { runOf, triggerCase, unitCase, unjudged } from '../../test/support/runs.ts';
import { compareRuns } from './compare.ts';
import type { CaseResult } from './results.ts';

const compare = (before: CaseResult[], after: CaseResult[]) =>
  compareRuns(runOf(before).report, runOf(after).report);

/** One query for each letter: P passes, F fails. */
const queries = (skill: string, verdicts: string) =>
  [...verdicts].map((verdict, index) =>
    triggerCase(skill, `q${index}`, 'query', [verdict === 'P' ? skill : null]),
  );

test('every case falls in one group', () => {
  const failing = (id: string) => unitCase(id, 'a', 'b');
  const result = compare(
    [unitCase('same'), unitCase('broken'), failing('fixed'), unitCase('lost'), unitCase('removed')],
    [
      unitCase('same'),
      failing('broken'),
      unitCase('fixed'),
      unjudged(unitCase('lost'), 'error', 'Down.'),
      failing('added'),
    ],
  );
  const only = (id: string) => [{ id }];
  expect(result).toMatchObject({
    status: 'failed',
    unchanged: 1,
    broken: only('broken'),
    fixed: only('fixed'),
    no_verdict: only('lost'),
    added: only('added'),
    removed: only('removed'),
  });
});

test('model cases must break by more than chance', () => {
  expect(compare(queries('a', 'PPPPP'), queries('a', 'FFFFP')).status).toBe('passed');
  expect(compare(queries('a', 'PPPPP'), queries('a', 'FFFFF'))).toMatchObject({
    status: 'failed',
    tests: [{ p_value: expect.closeTo(1 / 32) }],
  });
  expect(compare(queries('a', 'FFFFF'), queries('a', 'PPPPP'))).toMatchObject({
    status: 'passed',
    tests: [{ verdict: 'better' }],
  });
});

test("one skill's fixes do not hide another's collapse", () => {
  const [good, bad] = ['PPPPPPPP', 'FFFFFFFF'];
  const result = compare(
    [...queries('a', good), ...queries('b', bad)],
    [...queries('a', bad), ...queries('b', good)],
  );
  expect(result.status).toBe('failed');
  expect(result.tests.map(({ skill, verdict }) => [skill, verdict])).toEqual([
    [undefined, 'noise'],
    ['a', 'worse'],
    ['b', 'better'],
  ]);
});

test('a conversation with a remote agent is not deterministic', () => {
  const timeline = [{ type: 'user_message', text: 'Hi', at: 0 }] as const;
  const talk = (actual: string) => [unitCase('a', 'x', actual, { timeline: [...timeline] })];
  expect(compare(talk('x'), talk('y'))).toMatchObject({
    status: 'passed',
    broken: [{ deterministic: false }],
  });
});

test('a skill that used a model, and now fails before asking it, has regressed', () => {
  const { usage } = triggerCase('a', 'q', 'query', ['a']);
  const before = [unitCase('a', 'x', 'x', { usage })];
  expect(compare(before, [unitCase('a', 'x', 'y')]).status).toBe('failed');
  expect(compare(before, [unitCase('a', 'x', 'y', { usage })]).status).toBe('passed');
});

test('an outage, a run cut short or nothing in common is neither a regression nor a pass', () => {
  const before = [unitCase('a'), unitCase('b')];
  expect(compare(before, [unitCase('a'), unjudged(unitCase('b'), 'error', 'Down.')]).status).toBe('error');
  expect(compare(before, [unitCase('c')]).status).toBe('error');
  expect(compareRuns(runOf(before).report, runOf([unitCase('a')], { planned: 2 }).report).status).toBe(
    'error',
  );
});

/** The share of seeded pairs of runs that are called a regression. `chance` is a case's chance of passing. */
function alarmRate(skills: number, cases: number, chance: (index: number, later: boolean) => number) {
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const all = (verdict: string) =>
    Array.from({ length: skills }, (_, skill) => queries(`s${skill}`, verdict.repeat(cases))).flat();
  const [passing, failing] = [all('P'), all('F')];
  const { report } = runOf(passing);
  const draw = (later: boolean) => ({
    ...report,
    cases: passing.map((result, index) => (random() < chance(index, later) ? result : failing[index])),
  });
  const rounds = 1000;
  return (
    Array.from({ length: rounds }, () => compareRuns(draw(false), draw(true))).filter(
      ({ status }) => status === 'failed',
    ).length / rounds
  );
}

test.each([
  ['one skill, coin flips', 1, 100, () => 0.5],
  ['eight skills, coin flips', 8, 20, () => 0.5],
  ['eight skills, a fifth of the cases flaky', 8, 20, (index: number) => (index % 5 ? 0.98 : 0.6)],
])('false alarms stay under 5%%: %s', (_, skills, cases, chance) => {
  expect(alarmRate(skills, cases, chance)).toBeLessThanOrEqual(0.05);
});

test('one skill of eight that falls from 95% to 40% is mostly caught', () => {
  expect(alarmRate(8, 20, (index, later) => (later && index < 20 ? 0.4 : 0.95))).toBeGreaterThan(0.8);
});
