// integration/faulty-model.test.ts does the same through the other providers.
import { expect, test } from 'vitest';
import { CASES, expectToWeatherFaults, LOSING, unreliableProject } from './support/unreliable.ts';

test('when Gemini fails, no verdict is wrong and no reply is paid for twice', () =>
  expectToWeatherFaults('gemini-4-hydrogen'));

test.each(['bad_key', 'unknown_model', 'daily_quota'] as const)(
  '%s in the middle of a run makes no verdict wrong',
  async (fault) => {
    const run = await unreliableProject('gemini-4-hydrogen');
    const stopped = await run([...LOSING, fault], { concurrency: 2 });
    expect(stopped.errors).toBeGreaterThan(LOSING.length);
    expect(stopped.errors).toBeLessThan(CASES);
    // Only the request that was in flight may have come after it.
    expect(stopped.dealt.length).toBeLessThanOrEqual(LOSING.length + 2);
  },
);
