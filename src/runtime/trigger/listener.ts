// An agent's trigger. Each session at the broker is a seat, which one server holds at a time. A broker keeps
// a dead client's share of the messages for it, so a survivor takes that seat over and gets them.
import type { TriggerDefinition } from '../../agents/definition-tools.ts';
import { plainFilter } from '../../agents/topics.ts';
import type { EddError } from '../../core/errors.ts';
import type { Backend } from '../backend.ts';
import type { Connector } from '../connectors/connector.ts';
import type { Claim } from '../queue/queue.ts';
import type { Worker } from '../worker.ts';
import { intake } from './intake.ts';
import { subscribe } from './subscriber.ts';

/** Servers beyond this many still take runs from the queue. */
const MAX_SEATS = 8;

export interface ListenerOptions {
  agent: string;
  trigger: TriggerDefinition;
  connector: Connector;
  worker: Worker;
  onChange(): void;
}

export interface Listener {
  /** Resolves when the first attempt to listen has ended, either way. */
  settled: Promise<unknown>;
  failure(): EddError | undefined;
  /** Once a second: takes the seats that other servers have left. */
  tick(): Promise<void>;
  close(): Promise<void>;
}

interface Seat {
  failure?: EddError;
  settled: Promise<void>;
  leave(): Promise<void>;
}

export async function openListener(
  { store, exchange, report }: Backend,
  options: ListenerOptions,
): Promise<Listener> {
  const { agent, trigger, connector, worker, onChange } = options;
  const queue = await exchange.queue(`${agent}-seats`);
  const seats = new Set<Seat>();
  const isShared = exchange.shared && plainFilter(trigger.topic) === trigger.topic;
  const filter = isShared ? `$share/edd-${agent}/${trigger.topic}` : trigger.topic;
  let closed = false;

  async function sit(claim: Claim): Promise<void> {
    // A message that is stored twice can be borne, so QoS 2 would buy nothing.
    const wanted = { agent, client_id: `edd-${agent}-${claim.key}`, filter, qos: Math.min(trigger.qos, 1) };
    const known = (await store.subscriptions(agent)).find(({ client_id }) => client_id === wanted.client_id);
    if (closed) return claim.giveBack();
    const closing = new AbortController();
    let settle: () => void;
    const seat: Seat = {
      settled: new Promise((resolve) => {
        settle = resolve;
      }),
      async leave() {
        if (!seats.delete(seat)) return;
        closing.abort();
        settle();
        await subscriber.close();
        await claim.giveBack();
      },
    };
    const subscriber = subscribe({
      connector,
      wanted,
      known,
      receive: intake(agent, worker, closing.signal, report),
      onSubscribed: store.saveSubscription,
      onState(failure) {
        seat.failure = failure;
        settle();
        onChange();
      },
    });
    seats.add(seat);
    claim.onLost = () => void seat.leave().catch(report);
  }

  async function takeSeats(count: number): Promise<void> {
    const claims = await queue.take(count);
    const failing = (claim: Claim) => (error: unknown) => claim.giveBack().then(() => Promise.reject(error));
    await Promise.all(claims.map((claim) => sit(claim).catch(failing(claim))));
  }

  await takeSeats(1);
  for (let number = 0; seats.size === 0 && number < (exchange.shared ? MAX_SEATS : 1); number++) {
    await queue.offer(String(number));
    await takeSeats(1);
  }

  return {
    settled: Promise.all([...seats].map(({ settled }) => settled)),
    failure: () => [...seats].find(({ failure }) => failure)?.failure,
    tick: async () => (closed ? undefined : takeSeats(MAX_SEATS)),
    async close() {
      closed = true;
      await Promise.all([...seats].map(({ leave }) => leave()));
    },
  };
}
