import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeEvalset, UNFINISHED } from './verdict.ts';

const statusOf = (cases, threshold, all = cases) => {
  const negatives = all.filter(({ should_trigger }) => should_trigger === false).length;
  const planned = { kind: 'trigger', threshold, size: { positives: all.length - negatives, negatives } };
  return judgeEvalset(planned, cases, cases.length < all.length).status;
};

test('cases without a verdict never make a pass, nor a failure that the whole would not be', () => {
  const result = fc.record({
    status: fc.constantFrom('passed', 'passed', 'failed'),
    should_trigger: fc.boolean(),
    lost: fc.boolean(),
  });
  const property = fc.property(
    fc.array(result, { minLength: 1 }),
    fc.constantFrom(0.5, 0.9, 1),
    (whole, threshold) => {
      fc.pre(whole.some(({ lost }) => lost));
      const allowed = statusOf(whole, threshold) === 'failed' ? ['failed', 'error'] : ['error'];
      expect(allowed).toContain(
        statusOf(
          whole.map((each) => (each.lost ? { ...each, status: 'error' } : each)),
          threshold,
        ),
      );
      expect(allowed).toContain(
        statusOf(
          whole.filter(({ lost }) => !lost),
          threshold,
          whole,
        ),
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a share that just reaches the threshold passes, unless the failure is a placeholder', () => {
  const passed = Array(9).fill({ status: 'passed' });
  expect(statusOf([...passed, { status: 'failed' }], 0.9)).toBe('passed');
  expect(statusOf([...passed, { status: 'failed', reason: { code: UNFINISHED } }], 0.9)).toBe('failed');
});
