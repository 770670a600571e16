// These wait for real timeouts.
import { expect, test } from 'vitest';
import { openOnlyAgent as open } from '../support/open-agent.ts';
import { executorAgent } from '../support/serve.ts';

test.each([
  ['a loop', 'for (;;) try { while (true); } catch {}', 'RUN_TIMED_OUT'],
  ['a loop of promises', 'for (;;) await null;', 'RUN_TIMED_OUT'],
  ['an exit', 'process.exit(1);', 'EXITED'],
  ['a stray throw', 'setTimeout(() => { throw new Error("late"); }); await sleep(5000);', 'THREW'],
])('%s ends only its own run, among 100 that are under way', async (_, fault, code) => {
  const body = `if (message === 'bad') { await sleep(20); ${fault} }
    await sleep(100);
    for (const step of [1]) this.turns = (this.turns ?? 0) + step;
    return new Complete(this.turns);`;
  const agent = await open(executorAgent('a', body, { toml: 'run_timeout_s = 1.6' }));
  const others = Array.from({ length: 100 }, () => agent.converse());
  const round = async () =>
    new Set((await Promise.all(others.map((chat) => chat.send('good')))).map(({ value }) => value));
  const [first] = await Promise.all([
    round(),
    expect(agent.converse().send('bad')).rejects.toMatchObject({ code }),
  ]);
  expect([first, await round()]).toEqual([new Set([1]), new Set([2])]);
});

test('while a run blocks its thread, a new one goes to another, once', async () => {
  const body = `await request.output.write(message);
    if (message === 'stuck') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    return new Complete(message);`;
  const agent = await open(executorAgent('a', body));
  const stop = new AbortController();
  const blocked = agent.converse({ signal: stop.signal });
  const stuck = blocked.send('stuck');
  await expect.poll(() => blocked.events.length).toBe(2);
  const chat = agent.converse();
  expect((await chat.send('free')).value).toBe('free');
  expect(chat.events.map(({ type }) => type)).toEqual(['input.message', 'output.message', 'turn.completed']);
  stop.abort();
  await expect(stuck).rejects.toBe(stop.signal.reason);
});
