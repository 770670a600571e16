import { EddError } from '../../core/errors.ts';
import { connect, type Services } from './connection.ts';
import type { OpenChannel } from './protocol.ts';

export interface Job {
  /** Jobs of one owner may share a guest freely. It is the compiled module's path. */
  owner: string;
  driver: string;
  payload: unknown;
  /** Time spent waiting for a service does not count. */
  timeoutMs: number;
  services?: Services;
  onLog?(text: string): void;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** A guest that runs one job at a time, so that a hang or crash has exactly one culprit. */
export interface Lane {
  owner: string;
  readonly idle: boolean;
  /** Whether a job sent now would start at once, or behind jobs that have each been quick. */
  readonly hasRoom: boolean;
  /** How long the running job has run. */
  readonly busyMs: number;
  /** Whether the running job keeps a core busy. */
  readonly computing: boolean;
  /** Whether code that has returned left a timer running. */
  readonly lingering: boolean;
  add(job: Job): void;
  /** Stops a job that has been rejected, if this lane has it. */
  cancel(job: Job): void;
  /** Ends an idle lane. */
  retire(): void;
  kill(reason: unknown): void;
}

export interface LaneEvents {
  onRoom(): void;
  /** These jobs never began here, and need another lane. */
  onReturn(jobs: Job[]): void;
  onEnd(): void;
}

/** Quick jobs are sent ahead, up to this many, to save a round trip each. */
const MAX_AHEAD = 128;
const QUICK_MS = 2;
/** A job that has run this long is slow. Running jobs are looked at this often. */
export const SLOW_MS = 25;
/** How long cancelled code has to notice its signal. */
const GRACE_MS = 250;

export function openLane(open: OpenChannel, owner: string, events: LaneEvents): Lane {
  let queue: { job: Job; id: number; cancelled?: boolean }[] = [];
  let window = 1;
  let ready = false;
  let computing = false;
  let sample = { at: 0, activeMs: 0 };
  let head = { startedAt: 0, deadline: 0, waits: 0, waitingSince: 0, recalled: false };
  let ticker: NodeJS.Timeout | undefined;

  const connection = connect(open, {
    onReady() {
      ready = true;
      startHead();
    },
    onRecalled(ids) {
      const returned = queue.filter(({ id }) => ids.includes(id));
      queue = queue.filter(({ id }) => !ids.includes(id));
      giveBack(returned);
    },
    onExit: end,
  });

  function giveBack(entries: typeof queue): void {
    events.onReturn(entries.flatMap(({ job, cancelled }) => (cancelled ? [] : [job])));
  }

  function retire(): void {
    clearInterval(ticker);
    connection.kill();
    events.onEnd();
  }

  function end(error: unknown): void {
    retire();
    const [running, ...unstarted] = queue.splice(0);
    running?.job.reject(error);
    giveBack(unstarted);
  }

  function tick(): void {
    const [running, current] = [queue[0], head];
    if (!running) {
      clearInterval(ticker);
      ticker = undefined;
      return;
    }
    const now = { at: performance.now(), activeMs: connection.activeMs() };
    computing = now.activeMs - sample.activeMs > (now.at - sample.at) / 2;
    sample = now;
    if (queue.length > 1 && lane.busyMs >= SLOW_MS && !head.recalled) {
      head.recalled = true;
      window = 1;
      connection.recall();
    }
    if (running.cancelled) head.deadline = Math.min(head.deadline, now.at + GRACE_MS);
    if (now.at < head.deadline || (head.waits > 0 && !running.cancelled)) return;
    const message = `The code did not finish in ${running.job.timeoutMs / 1000} s.`;
    // A result that arrived while this process was busy is read before the verdict.
    setImmediate(() => head === current && queue[0] === running && end(new EddError('TIMED_OUT', message)));
  }

  function startHead(): void {
    const now = performance.now();
    head = {
      startedAt: now,
      deadline: now + (queue[0]?.job.timeoutMs ?? 0),
      waits: 0,
      waitingSince: 0,
      recalled: false,
    };
    if (ticker) return;
    sample = { at: now, activeMs: connection.activeMs() };
    ticker = setInterval(tick, SLOW_MS).unref();
  }

  function finishHead(): void {
    const wasQuick = performance.now() - head.startedAt < QUICK_MS;
    window = wasQuick ? Math.min(window * 2, MAX_AHEAD) : Math.ceil(window / 4);
    queue.shift();
    startHead();
    // Refilled by halves, so that calls travel in batches.
    if (queue.length <= window / 2) events.onRoom();
  }

  /** Stops the running job's clock while the parent works for it. */
  function onAsk(served: Promise<unknown>): void {
    const asking = head;
    if (asking.waits++ === 0) asking.waitingSince = performance.now();
    void served.then(() => {
      if (--asking.waits === 0) asking.deadline += performance.now() - asking.waitingSince;
    });
  }

  const lane: Lane = {
    owner,
    get idle() {
      return queue.length === 0;
    },
    get hasRoom() {
      return queue.length < window && head.waits === 0;
    },
    get busyMs() {
      return ready && queue.length > 0 ? performance.now() - head.startedAt : 0;
    },
    get computing() {
      return computing;
    },
    get lingering() {
      return connection.lingering();
    },
    add(job) {
      if (job.owner !== lane.owner) [lane.owner, window] = [job.owner, 1];
      const id = connection.call(
        { driver: job.driver, payload: job.payload, serial: true },
        {
          services: job.services,
          onLog: job.onLog,
          onAsk,
          onDone(value) {
            finishHead();
            job.resolve(value);
          },
          onFail(error) {
            finishHead();
            job.reject(error);
          },
        },
      );
      if (queue.push({ job, id }) === 1 && ready) startHead();
    },
    cancel(job) {
      const entry = queue.find((queued) => queued.job === job);
      if (!entry) return;
      entry.cancelled = true;
      connection.abort(entry.id);
    },
    retire,
    kill(reason) {
      for (const { job } of queue.splice(0)) job.reject(reason);
      end(reason);
    },
  };
  return lane;
}
