import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EddError } from '../core/errors.ts';
import { NO_USAGE } from '../core/usage.ts';
import { startCase } from './case-run.ts';
import { createRouter, runTriggerCase } from './trigger-case.ts';

const router = createRouter([{ name: 'a', description: '', parameters: {} }]);

async function verdictOf(votes, shouldTrigger) {
  let asked = 0;
  async function generate(_, { sample }) {
    asked++;
    const vote = votes[Number(sample)];
    if (vote === 'lost') throw new EddError('OUTAGE', 'No answer.', { incomplete: true });
    return {
      message: { text: '', calls: vote ? [{ name: 'a', args: {} }] : [] },
      usage: NO_USAGE,
      modelVersion: 'v',
    };
  }
  const run = startCase({ models: () => ({ id: 'm', generate }), versions: new Set() });
  const planned = { skill: 'a', testCase: { query: 'q', shouldTrigger } };
  const { status } = await runTriggerCase(planned, run, router, { trials: votes.length, unanimous: false });
  return { status, asked };
}

test('stopping early gives the verdict of all the trials, and lost trials give that verdict or none', async () => {
  const trials = fc.array(fc.record({ fired: fc.boolean(), lost: fc.boolean() }), {
    minLength: 1,
    maxLength: 7,
  });
  const property = fc.asyncProperty(trials, fc.boolean(), async (all, shouldTrigger) => {
    const right = all.filter(({ fired }) => fired === shouldTrigger).length;
    const expected = right * 2 > all.length ? 'passed' : 'failed';
    const clean = await verdictOf(
      all.map(({ fired }) => fired),
      shouldTrigger,
    );
    expect(clean.status).toBe(expected);
    if (right === all.length) expect(clean.asked).toBe(Math.floor(all.length / 2) + 1);
    const faulty = await verdictOf(
      all.map(({ fired, lost }) => (lost ? 'lost' : fired)),
      shouldTrigger,
    );
    expect([expected, 'error']).toContain(faulty.status);
    expect(faulty.asked).toBeLessThanOrEqual(all.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
