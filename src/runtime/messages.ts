// What clients do with runs: send a message, follow it, cancel it.
import { EddError } from '../core/errors.ts';
import type { Json } from '../core/json.ts';
import { abortable, sleep } from '../models/abort.ts';
import type { Backend } from './backend.ts';
import type { Following } from './feed.ts';
import { requireRun } from './history.ts';
import type { HostedAgent } from './hosted-agent.ts';
import { queuedRun, TRIGGERED_SESSION, toRun } from './store/rows.ts';
import { endedRun } from './stored-run.ts';
import { failedEnding } from './turn.ts';
import type { Run } from './wire.ts';
import { cancellation } from './worker.ts';

const MAX_WAITING_IN_SESSION = 100;
const CANCEL_POLL_MS = 50;
const CANCEL_POLLS = 200;

export interface Messages {
  /** Resolves once the message is stored. Its run goes on whether or not anyone follows it. */
  send(agent: HostedAgent, session: string, message: Json): Promise<Following & { run: string }>;
  followSession(agent: HostedAgent, session: string, after: number): Following;
  /** Undefined if the run has ended, and has no event beyond `after`. */
  followRun(agent: HostedAgent, id: string, after?: number): Promise<Following | undefined>;
  /** Resolves to the run once it has ended, in whatever status that was. */
  cancel(agent: HostedAgent, id: string): Promise<Run>;
  /** Refuses new messages, and waits for the clients of those that were sent. */
  drain(deadline: AbortSignal): Promise<void>;
}

function busy(what: string): EddError {
  return new EddError('BACKLOG_FULL', `Too many messages are waiting for this ${what}.`, {
    hint: 'Send it again shortly.',
  });
}

export function openMessages({ store, feed, exchange }: Backend): Messages {
  /** Clients that wait for their run, by agent and session. */
  const waiting = new Map<string, number>();
  let onDrained: (() => void) | undefined;

  function count(name: string, change: number): void {
    const total = (waiting.get(name) ?? 0) + change;
    if (total > 0) waiting.set(name, total);
    else if (waiting.delete(name) && waiting.size === 0) onDrained?.();
  }

  return {
    async send(agent, session, message) {
      if (session.startsWith(TRIGGERED_SESSION))
        throw new EddError(
          'BAD_REQUEST',
          `Session ids that start with ${TRIGGERED_SESSION} belong to triggered runs.`,
        );
      const { worker } = await agent.ready();
      const name = agent.key + session;
      if (onDrained) throw new EddError('SHUTTING_DOWN', 'The server is shutting down.');
      if (worker.capped()) throw worker.capped();
      if (!worker.hasRoom('messages')) throw busy('agent');
      if ((waiting.get(name) ?? 0) >= MAX_WAITING_IN_SESSION) throw busy('session');

      const run = queuedRun(agent.key, { session, message });
      const following = feed.follow({ agent: agent.key, session }, { run: run.id, isNew: true });
      let isOpen = true;
      function close(): void {
        if (isOpen) count(name, -1);
        isOpen = false;
        following.close();
      }
      count(name, 1);
      await worker.submit(run).catch((error: unknown) => {
        close();
        throw error;
      });
      return { run: run.id, next: following.next, close };
    },

    followSession: (agent, session, after) => feed.follow({ agent: agent.key, session }, { after }),

    async followRun({ key }, run, after) {
      const { session_id: session, ended_at, first_seq } = await requireRun(store, key, run);
      if (ended_at && first_seq !== null && after !== undefined && after >= first_seq) {
        const { events } = await store.events({ agent: key, session }, after, 1);
        if (events[0]?.run_id !== run) return undefined;
      }
      return feed.follow({ agent: key, session }, { run, after });
    },

    async cancel({ key: agent, service }, id) {
      let run = await requireRun(store, agent, id);
      for (let poll = 0; !run.ended_at && poll < CANCEL_POLLS; poll++) {
        service?.worker.cancel(id);
        exchange.tell({ type: 'cancel', agent, run: id });
        if (run.status === 'queued' && (await store.endQueued(endedRun(run, failedEnding(cancellation()))))) {
          service?.worker.dequeued(run);
          feed.refresh({ agent, session: run.session_id });
        } else await sleep(CANCEL_POLL_MS);
        run = await requireRun(store, agent, id);
      }
      return toRun(run);
    },

    async drain(deadline) {
      const drained = new Promise<void>((resolve) => {
        onDrained = resolve;
      });
      if (waiting.size > 0) await abortable(drained, deadline).catch(() => {});
    },
  };
}
