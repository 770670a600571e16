import { afterEach, expect, test, vi } from 'vitest';
import { runOf, triggerCase, unitCase, unjudged, variedCases } from '../../../test/support/runs.ts';
import type { CaseResult, RunHeader } from '../../evals/results.ts';
import { terminalReporter } from './reporter.ts';

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

async function shown(cases: CaseResult[], header: Partial<RunHeader> = {}, detailed = false) {
  const write = vi.fn();
  await terminalReporter({ write }, { root: process.cwd(), detailed }).onEnd?.(
    runOf(cases, { id: 'ID', ...header }).report,
  );
  return write.mock.calls.join('');
}

test('a passing run is a few lines', async () => {
  expect(await shown([unitCase('a'), unitCase('b')])).toBe(`
  ✓ slugify  unit  2/2 100% (15–100%)

  Cases  2 passed
  Run    ID · 1.2 s

PASSED 1 of 1 evalset passed.
`);
});

test('a failure shows its difference without colour, what was printed, and how to run it alone', async () => {
  const timeline = [{ type: 'log', text: 'working\n', at: 0 }] as const;
  const failing = unitCase("it's", '十時に伺います', '十時に行きます ', { timeline: [...timeline] });
  expect(await shown([failing], { rerun_flags: ['--model', 'openai:a b'] })).toContain(`FAIL slugify › it's
  input    │ {"text":"Hello World"}
  printed  │ working
  ✗ equals  The output differs.
  expected │ 十時に伺います
           │       ^^^^
  actual   │ 十時に行きます·
           │       ^^^^    ^
  $ edd eval 'evalsets/slugify/unit.evalset.json:it'\\''s' --model 'openai:a b'
`);
});

test('a run with a model shows routing, scripts, flaky cases, the budget, the baseline and cost', async () => {
  const text = await shown(variedCases(), { listing: { budget: 8000, cut: ['release-notes'] } });
  expect(text).toMatch(/1 release-notes +3 +· +1 +· +·\n/);
  expect(text).toMatch(/Triggers by script[\s\S]*Latin/);
  expect(text).toMatch(/Lost to the listing budget.*\n {2}✗ release-notes › summary/);
  expect(text).toMatch(/Flaky.*\n {2}✗ release-notes › summary +1 of 3 trials passed/);
  expect(text).toMatch(/Checks that pass either way.*\n.*Lists every change/);
  expect(text).toMatch(/recall 75% \(19–100%\) +specificity 100% \(2–100%\) +pass\^2 80%/);
  expect(text).toMatch(/Cost by skill[\s\S]*slugify +10 +0 +8,120 +240 +\$0.0030/);
});

test('an outage is one message, skips are counted, and hints are no verdicts', async () => {
  const outage = Array.from({ length: 500 }, (_, index) =>
    unjudged(unitCase(`c${index}`), 'error', `503, request req_${index}f.`),
  );
  const text = await shown([
    ...outage,
    { ...unjudged(unitCase('q'), 'skipped', 'Offline.'), hint: 'Shares no word.' },
  ]);
  expect(text.match(/503/g)).toHaveLength(1);
  expect(text).toMatch(
    /ERROR 500 cases[\s\S]*SKIP 1 case: Offline.[\s\S]*not verdicts[\s\S]*Shares no word./,
  );
});

test('thousands of failures among hundreds of skills stay short', async () => {
  const [expected, actual] = ['a', 'b'].map((end) => 'line\n'.repeat(200_000) + end);
  const long = unitCase('long', expected, actual);
  const cases = Array.from({ length: 3000 }, (_, index) =>
    index % 2
      ? { ...long, id: `c${index}` }
      : triggerCase(`s${index % 600}`, `q${index}`, 'query', ['thief']),
  );
  const text = await shown(cases);
  expect(text.split('\n').length).toBeLessThan(400);
  expect(text).toMatch(/2,990 more failures[\s\S]*s0 +kept 0 +lost 5 to thief/);
});

test('long text keeps to its column, and an output that a check quotes is not shown twice', async () => {
  const output = `${'語'.repeat(500)}b`;
  const text = await shown([unitCase('a', '…語a', '…語b', { input: '語'.repeat(60), output })]);
  expect(text).toContain(`  input    │ ${'語'.repeat(53)}\n           │ ${'語'.repeat(7)}\n  ✗ equals`);
});

test('detailed results show passed cases and their checks', async () => {
  expect(await shown([unitCase('a', 'slug')], {}, true)).toMatch(
    /PASS slugify › a[\s\S]*output +│ slug\n {2}✓ equals/,
  );
});

test.each([
  [true, 10],
  [false, 0],
])('with isTTY %s, a second of results draws %i times', (isTTY, draws) => {
  vi.useFakeTimers();
  vi.stubEnv('TERM', 'xterm');
  const write = vi.fn();
  const reporter = terminalReporter({ write, isTTY }, { root: '.', detailed: false });
  reporter.onStart?.({ ...runOf([]).header, planned: 2000 });
  for (let ms = 0; ms < 1000; ms++) {
    reporter.onCase?.(unitCase('a'));
    vi.advanceTimersByTime(1);
  }
  expect(write).toHaveBeenCalledTimes(draws);
  if (isTTY) expect(write).toHaveBeenLastCalledWith(expect.stringContaining('1,000/2,000  1,000 passed'));
});
