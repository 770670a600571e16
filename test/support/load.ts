// Load on sessions, and the check that their logs are sound afterwards.
import { expect } from 'vitest';
import type { SessionEvent } from '../../src/runtime/wire.ts';
import { type apiClient, frames } from './api-client.ts';

type Client = ReturnType<typeof apiClient>;

/** The body of an executor that counts its session's turns, and so shows a stale instance or two turns at once. */
export const COUNTING = {
  init: `this.count = (await session.eventLog.get({ type: 'counted' })).length;`,
  body: `await request.output.write(process.pid);
    await sleep(Math.random() * 20);
    await request.sessionContext.eventLog.append('counted', ++this.count);
    return new Complete(message);`,
};

/** Sends turn after turn until `going` is false or the server is gone. Each event that arrives is put in `seen`. */
export async function keepTalking(server: Client, session: string, seen: SessionEvent[], going = () => true) {
  try {
    while (going()) {
      for await (const { id, data } of frames(await server.post('a', session, 'hello')))
        if (id) seen.push(data);
    }
  } catch {
    // The server was killed.
  }
}

/** Returns how many turns a crash had cut. */
export async function expectSoundLogs(server: Client, sessions: string[], seen: SessionEvent[]) {
  let cut = 0;
  for (const session of sessions) {
    const log: SessionEvent[] = await server.all(`/agents/a/sessions/${session}/events`, 'events');
    expect(log.map(({ seq }) => seq)).toEqual(log.map((_, index) => index + 1));
    const own = seen.filter(({ session_context_id }) => session_context_id === session);
    expect(own.map(({ seq }) => log[seq - 1])).toEqual(own);
    // Each run begins with its message, ends once, and has no other run's event inside it.
    log.forEach(({ type, run_id }, index) => {
      expect(type === 'input.message').toBe(log[index - 1]?.run_id !== run_id);
      expect(type.startsWith('turn.')).toBe(log[index + 1]?.run_id !== run_id);
    });
    const counts = log.filter(({ type }) => type === 'counted').map(({ data }) => data);
    expect(counts).toEqual(counts.map((_, index) => index + 1));
    for (const { data } of log.filter(({ type }) => type === 'turn.failed')) {
      expect(data).toMatchObject({ status: 'failed', error: { code: 'CRASHED' } });
      cut++;
    }
  }
  return cut;
}

export async function openRuns(server: Client) {
  const pages = await Promise.all(
    ['queued', 'running'].map((status) => server.get(`/agents/a/runs?status=${status}`)),
  );
  return pages.flatMap(({ runs }) => runs ?? ['the store is down']);
}

/** The payloads that no successful run has had. */
export async function missing(server: Client, payloads: string[]) {
  const done = new Set(
    (await server.all('/agents/a/runs?status=success', 'runs')).map(({ preview }) => preview),
  );
  return payloads.filter((payload) => !done.has(payload));
}
