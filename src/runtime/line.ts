// One queue of an agent's sessions that have runs waiting, and the workers that take them.
import type { Backend } from './backend.ts';
import type { Claim, Queue } from './queue/queue.ts';
import type { RunRow } from './store/schema.ts';

const RETRY_MS = 1000;

export interface LineOptions {
  agent: string;
  queue: Queue;
  concurrency: number;
  /** False for triggered runs, each of which is its session's only one. */
  hasFollowers: boolean;
  mayStart(): boolean;
  /** Brings a session's oldest open run to an end. */
  perform(run: RunRow, claim: Claim): Promise<void>;
}

export interface Line {
  /** Call it after a run of the session is stored. */
  offer(session: string): Promise<void>;
  /** Starts whatever may start. */
  pump(): void;
  /** Resolves when nothing is at work. */
  idle(): Promise<void>;
}

export function openLine({ store, exchange, report }: Backend, options: LineOptions): Line {
  const { agent, queue, concurrency, hasFollowers, mayStart, perform } = options;
  const working = new Set<Promise<void>>();
  let taking: Promise<void> | undefined;
  let again = false;

  async function offer(session: string): Promise<void> {
    await queue.offer(session);
    pump();
    exchange.tell({ type: 'work', agent });
  }

  async function work(claim: Claim): Promise<void> {
    const key = { agent, session: claim.key };
    try {
      const run = await store.nextRun(key);
      if (run && !mayStart()) return await claim.giveBack();
      if (run) await perform(run, claim);
      await claim.finish();
      // An offer made while the session was held did nothing, but its run was stored before it, and so is found here.
      if (hasFollowers && (await store.nextRun(key))) await offer(claim.key);
    } catch (error) {
      report(error);
      // The claim may have been finished already, so the session is offered too.
      const retry = (): Promise<void> => claim.giveBack().then(() => offer(claim.key));
      setTimeout(() => retry().catch(report), RETRY_MS).unref();
    }
  }

  async function take(): Promise<void> {
    for (const claim of await queue.take(concurrency - working.size)) {
      const done: Promise<void> = work(claim).then(() => {
        working.delete(done);
        pump();
      });
      working.add(done);
    }
  }

  function pump(): void {
    again = taking !== undefined;
    if (again || working.size >= concurrency || !mayStart()) return;
    taking = take()
      .catch(report)
      .then(() => {
        taking = undefined;
        if (again) pump();
      });
  }

  return {
    offer,
    pump,
    async idle() {
      while (taking || working.size > 0) await Promise.all([taking, ...working]);
    },
  };
}
