import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { tempProject } from '../../../test/support/project.ts';
import { loadProject } from '../../core/project.ts';
import { createHost } from './host.ts';
import { threadChannel } from './thread.ts';

const DRIVER = `import { appendFileSync } from 'node:fs';
export default async ({ act, id, log }, link) => {
  if (log) appendFileSync(log, id + ' ');
  if (act === 'loop') for (;;);
  if (act === 'throw') throw new Error('threw');
  if (act === 'exit') process.exit(1);
  if (act === 'die') process.reallyExit(1);
  if (act === 'ask') return link.ask('echo', id);
  if (act === 'stray') setTimeout(() => { throw new Error('late'); });
  if (act === 'linger') setTimeout(() => { for (;;); }, 20);
  if (act === 'nap') await new Promise((resolve) => setTimeout(resolve, 60));
  if (act === 'signal') await new Promise((resolve) => link.signal.addEventListener('abort', resolve));
  return id;
};`;

function setUp(concurrency) {
  const project = tempProject({ 'driver.mjs': DRIVER });
  const host = createHost(threadChannel(loadProject(project.root)), concurrency);
  onTestFinished(host.close);
  const call = (payload, more = {}) =>
    host.call({
      owner: 'a',
      driver: project.path('driver.mjs'),
      payload,
      timeoutMs: 20_000,
      services: { echo: (id) => id },
      ...more,
    });
  return { project, call };
}

test('whatever its neighbours do, each call runs once and gets its own result', async () => {
  const { project, call } = setUp();
  const acts = fc.array(
    fc.oneof(
      { arbitrary: fc.constant('return'), weight: 20 },
      fc.constantFrom('throw', 'exit', 'die', 'ask', 'stray'),
    ),
    { minLength: 60, maxLength: 100 },
  );
  let round = 0;
  const property = fc.asyncProperty(acts, async (all) => {
    const log = `${round++}.log`;
    const results = await Promise.all(
      all.map((act, id) => call({ act, id, log: project.path(log) }).catch(() => 'failed')),
    );
    expect(results).toEqual(all.map((act, id) => (['throw', 'exit', 'die'].includes(act) ? 'failed' : id)));
    expect(
      project
        .read(log)
        .trim()
        .split(' ')
        .map(Number)
        .sort((a, b) => a - b),
    ).toEqual(all.map((_, id) => id));
  });
  await fc.assert(property, { seed: 1, numRuns: 5, endOnFailure: true });
});

test('calls sent ahead of a loop are run elsewhere', async () => {
  const { call } = setUp();
  const calls = Array.from({ length: 200 }, (_, id) =>
    id === 100 ? call({ act: 'loop' }, { timeoutMs: 200 }).catch(({ code }) => code) : call({ id }),
  );
  expect(await Promise.all(calls)).toEqual(calls.map((_, id) => (id === 100 ? 'TIMED_OUT' : id)));
});

test('calls that wait run side by side, even those that were sent ahead', async () => {
  const { call } = setUp();
  await Promise.all(Array.from({ length: 100 }, (_, id) => call({ id })));
  const waiting = [];
  const echo = (id) =>
    new Promise(
      (resolve) => waiting.push(() => resolve(id)) === 4 && waiting.forEach((release) => void release()),
    );
  expect(
    await Promise.all([0, 1, 2, 3].map((id) => call({ act: 'ask', id }, { services: { echo } }))),
  ).toEqual([0, 1, 2, 3]);
});

test("a timer that one owner leaves behind does not cost another's call", async () => {
  const { call } = setUp(1);
  await call({ act: 'linger' });
  expect(await call({ act: 'nap', id: 1 }, { owner: 'b' })).toBe(1);
});

test.each(['signal', 'loop'])('a cancelled call (%s) rejects, and the host goes on', async (act) => {
  const { call } = setUp();
  await call({ id: 0 });
  await expect(call({ act }, { signal: AbortSignal.timeout(30) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  expect(await call({ id: 1 })).toBe(1);
});
