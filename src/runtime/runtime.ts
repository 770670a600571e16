// All of `edd serve` but HTTP.
import { messageOf } from '../core/errors.ts';
import type { Project } from '../core/project.ts';
import type { Backend } from './backend.ts';
import { openFeed } from './feed.ts';
import type { AgentState, HostedAgent } from './hosted-agent.ts';
import { type Messages, openMessages } from './messages.ts';
import { type Exchange, localExchange, type Notice } from './queue/queue.ts';
import { openRoster, type Roster } from './roster.ts';
import { openStore, type Store } from './store/open.ts';

const TICK_MS = 1000;
const RETENTION_TICKS = 600;
/** An outage fails many things at once, and is reported once in this time. */
const REPEAT_MS = 30_000;

export interface RuntimeOptions {
  database?: string;
  /** Hears of each change of an agent's status or its reason. */
  onState?(name: string, state: AgentState): void;
  /** Hears of failures that no client is waiting for. */
  onError?(error: unknown): void;
}

export interface Runtime {
  project: Project;
  roster: Roster;
  messages: Messages;
  report(error: unknown): void;
  /** Starts the agents. Resolves once each listens, or has failed to. */
  start(): Promise<void>;
  /** Takes no more messages, lets runs end until `deadline` aborts, and interrupts the rest. */
  drain(deadline: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

async function openExchange({ pool, close }: Store, hear: (notice: Notice) => void): Promise<Exchange> {
  if (!pool) return localExchange();
  const { pgBossExchange } = await import('./queue/pg-boss.ts');
  return pgBossExchange(pool, hear).catch(async (error: unknown) => {
    await close();
    throw error;
  });
}

function withoutRepeats(onError: RuntimeOptions['onError']): (error: unknown) => void {
  const recent = new Set<string>();
  return (error) => {
    const message = messageOf(error);
    if (recent.has(message)) return;
    recent.add(message);
    setTimeout(() => recent.delete(message), REPEAT_MS).unref();
    onError?.(error);
  };
}

export async function openRuntime(project: Project, options: RuntimeOptions = {}): Promise<Runtime> {
  const store = await openStore(project, { database: options.database });
  const feed = openFeed(store);
  const report = withoutRepeats(options.onError);
  let agents = new Map<string, HostedAgent>();
  const exchange = await openExchange(store, (notice) => {
    const worker = agents.get(notice.agent)?.service?.worker;
    if (notice.type === 'events') feed.refresh(notice);
    else if (notice.type === 'cancel') worker?.cancel(notice.run);
    else worker?.pump();
  });
  const backend: Backend = { store, exchange, feed, report };
  const messages = openMessages(backend);
  const told = new WeakMap<HostedAgent, string>();
  const roster = await openRoster(backend, project, (agent) => {
    const { name, state } = agent;
    if (told.get(agent) !== JSON.stringify(state)) options.onState?.(name, state);
    told.set(agent, JSON.stringify(state));
  });
  agents = roster.agents;

  let timer: NodeJS.Timeout | undefined;
  let ticking: Promise<unknown> | undefined;
  let pruning: Promise<unknown> | undefined;
  let ticks = 0;
  let closed = false;

  async function prune(days: number): Promise<void> {
    for (const key of agents.keys())
      await store.removeBefore(key, new Date(Math.max(0, Date.now() - days * 86_400_000)));
  }

  function tickAgent(agent: HostedAgent): Promise<void> {
    return agent.tick(async () => {
      const row = (await store.agents()).find(({ key }) => key === agent.key);
      // Another server has deleted it.
      if (!row) agents.delete(agent.key);
      return row?.stopped !== 0;
    });
  }

  function tick(): void {
    const { retention_days: days } = project.config;
    if (days && ticks++ % RETENTION_TICKS === 0)
      pruning = Promise.resolve(pruning).then(() =>
        prune(days).catch((error: unknown) => closed || report(error)),
      );
    if (exchange.shared) feed.refresh();
    ticking ??= Promise.all([...agents.values()].map((agent) => tickAgent(agent).catch(report))).then(() => {
      ticking = undefined;
    });
  }

  return {
    project,
    roster,
    messages,
    report,
    async start() {
      timer = setInterval(tick, TICK_MS);
      await Promise.all([...agents.values()].map((agent) => agent.resume()));
    },
    async drain(deadline) {
      const services = [...agents.values()].flatMap(({ service }) => service ?? []);
      for (const { worker } of services) worker.pauseTriggered();
      await Promise.all([messages.drain(deadline), ...services.map(({ listener }) => listener?.close())]);
      clearInterval(timer);
      await Promise.all([...agents.values()].map((agent) => agent.close(deadline)));
      feed.close();
    },
    async close() {
      closed = true;
      await ticking;
      await exchange.close();
      await store.close();
    },
  };
}
