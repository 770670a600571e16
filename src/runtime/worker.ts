// Takes in an agent's messages and runs them, within its limits. Messages by HTTP and by trigger wait in
// lines of their own, so that a backlog of one does not hold up the other.
import type { AgentDefinition } from '../agents/definition.ts';
import { EddError } from '../core/errors.ts';
import { abortable } from '../models/abort.ts';
import type { ModelSource } from '../models/model.ts';
import type { Backend } from './backend.ts';
import { type Line, openLine } from './line.ts';
import { watchForOutage } from './outage.ts';
import type { Claim } from './queue/queue.ts';
import { trackSpending } from './spending.ts';
import { TRIGGERED_SESSION } from './store/rows.ts';
import { today } from './store/runs.ts';
import type { RunRow } from './store/schema.ts';
import { endCutRun, openRunLog } from './stored-run.ts';
import { type Program, takeTurn } from './turn.ts';

const MAX_WAITING_MESSAGES = 1000;
/** How many of the oldest runs are looked at for one that no server has in its queue. */
const SWEPT = 200;
const SWEEP_TICKS = 5;
const CANCEL_MEMORY_MS = 10_000;

type Kind = 'messages' | 'triggered';

export interface WorkerOptions {
  agent: string;
  limits: AgentDefinition['limits'];
  /** Sessions at work at once. */
  sessionConcurrency: number;
  program: Program;
  models: ModelSource;
}

export interface Worker {
  hasRoom(kind: Kind): boolean;
  /** Resolves at the next moment when there may be room for a triggered run. */
  roomChanged(): Promise<void>;
  /** Resolves once the run is stored. It counts towards the backlog at once. */
  submit(run: RunRow): Promise<void>;
  /** A queued run has ended without starting. */
  dequeued(run: RunRow): void;
  cancel(runId: string): void;
  capped(): EddError | undefined;
  outage(): EddError | undefined;
  pump(): void;
  /** Once a second. */
  tick(): Promise<void>;
  /** Starts no more triggered runs. */
  pauseTriggered(): void;
  /** Starts nothing more, and interrupts what is still at work when `deadline` aborts. */
  close(deadline: AbortSignal): Promise<void>;
}

const kindOf = (session: string): Kind => (session.startsWith(TRIGGERED_SESSION) ? 'triggered' : 'messages');

export function cancellation(): EddError {
  return new EddError('CANCELLED', 'The run was cancelled.');
}

export async function openWorker(backend: Backend, options: WorkerOptions): Promise<Worker> {
  const { store, exchange, report } = backend;
  const { agent, limits, program, models } = options;
  const capacity = {
    triggered: limits.maxBacklog,
    messages: Math.min(limits.maxBacklog, MAX_WAITING_MESSAGES),
  };
  const storing = { triggered: 0, messages: 0 };
  const open = { triggered: true, messages: true };
  const spending = trackSpending(limits.dailyCostUsd);
  const outage = watchForOutage();
  const running = new Map<string, AbortController>();
  /** Another server may cancel a run between our reading it and our starting it. */
  const justCancelled = new Set<string>();
  const roomWaiters: (() => void)[] = [];
  let queued = { triggered: 0, messages: 0 };
  let ticks = 0;

  function announceRoom(): void {
    for (const wake of roomWaiters.splice(0)) wake();
  }

  function dequeued({ session_id }: RunRow): void {
    const kind = kindOf(session_id);
    queued[kind] = Math.max(0, queued[kind] - 1);
    announceRoom();
  }

  function enqueued({ session_id }: RunRow): Promise<void> {
    queued[kindOf(session_id)]++;
    // The run is stored, so the sweep finds it if this fails.
    return lines[kindOf(session_id)].offer(session_id).catch(report);
  }

  async function start(run: RunRow, claim: Claim): Promise<RunRow | undefined> {
    const controller = new AbortController();
    running.set(run.id, controller);
    claim.onLost = () =>
      controller.abort(new EddError('CRASHED', 'The server lost touch with its store during the run.'));
    if (justCancelled.has(run.id)) controller.abort(cancellation());
    dequeued(run);
    try {
      const message = JSON.parse(run.message as string);
      const log = await openRunLog(backend, run, message);
      const request = {
        runId: run.id,
        message,
        triggered: run.topic !== null,
        models: spending.metered(models),
        signal: controller.signal,
      };
      outage.note((await takeTurn(program, log, request, limits.runTimeoutS)).error);
      return log.retry;
    } finally {
      running.delete(run.id);
    }
  }

  async function perform(run: RunRow, claim: Claim): Promise<void> {
    const retry = await (run.status === 'running' ? endCutRun(backend, run) : start(run, claim));
    if (retry) await enqueued(retry);
  }

  const lineOf = async (kind: Kind, concurrency: number): Promise<Line> =>
    openLine(backend, {
      agent,
      queue: await exchange.queue(`${agent}-${kind}`),
      concurrency,
      hasFollowers: kind === 'messages',
      mayStart: () => open[kind] && !spending.capped() && !(kind === 'triggered' && outage.paused()),
      perform,
    });
  const lines = {
    messages: await lineOf('messages', options.sessionConcurrency),
    triggered: await lineOf('triggered', limits.concurrency),
  };

  async function recount(): Promise<void> {
    queued = await store.queued(agent);
    const day = today();
    const { today_cost_usd } = await store.totals(agent);
    if (day === today()) spending.atLeast(today_cost_usd);
    announceRoom();
  }

  async function sweep(limit: number): Promise<void> {
    for (const status of ['running', 'queued'] as const) {
      const sessions = await store.sessionsWith(agent, status, limit);
      await Promise.all(sessions.map((session) => lines[kindOf(session)].offer(session)));
    }
  }

  function pump(): void {
    lines.messages.pump();
    lines.triggered.pump();
  }

  await recount();
  await sweep(exchange.shared ? SWEPT : 2 ** 31 - 1);

  return {
    hasRoom: (kind) => queued[kind] + storing[kind] < capacity[kind],
    roomChanged: () => new Promise((resolve) => roomWaiters.push(resolve)),
    async submit(run) {
      const kind = kindOf(run.session_id);
      storing[kind]++;
      await store.write({ runs: [run] }).finally(() => storing[kind]--);
      if (run.status === 'queued') await enqueued(run);
      else announceRoom();
    },
    dequeued,
    cancel(runId) {
      running.get(runId)?.abort(cancellation());
      justCancelled.add(runId);
      setTimeout(() => justCancelled.delete(runId), CANCEL_MEMORY_MS).unref();
    },
    capped: spending.capped,
    outage: outage.cause,
    pump,
    async tick() {
      pump();
      announceRoom();
      if (!exchange.shared) return;
      await recount();
      if (++ticks % SWEEP_TICKS === 0) await sweep(SWEPT);
    },
    pauseTriggered() {
      open.triggered = false;
    },
    async close(deadline) {
      Object.assign(open, { triggered: false, messages: false });
      const idle = Promise.all([lines.messages.idle(), lines.triggered.idle()]);
      await abortable(idle, deadline).catch(() => {
        const interrupted = new EddError('INTERRUPTED', 'The agent was stopped during the run.');
        for (const controller of running.values()) controller.abort(interrupted);
        return idle;
      });
    },
  };
}
