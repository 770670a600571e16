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
  add(job: Job): void;
  /** Cancels a job if this lane has it. */
  cancel(job: Job, reason: unknown): void;
  kill(reason: unknown): void;
}

export interface LaneEvents {
  onRoom(): void;
  /** The lane is gone. `unstarted` are the jobs that had not begun. */
  onEnd(unstarted: Job[]): void;
}

/** Quick jobs are sent ahead, up to this many, to save a round trip each. */
const MAX_AHEAD = 256;
const QUICK_MS = 2;
/** How long cancelled code has to notice its signal. */
const GRACE_MS = 250;

export function openLane(open: OpenChannel, owner: string, events: LaneEvents): Lane {
  const queue: { job: Job; id: number }[] = [];
  let window = 1;
  let ready = false;
  let startedAt = 0;
  let activeAtStart = 0;
  let deadline = 0;
  let waitingSince = 0;
  let waits = 0;
  let timer: NodeJS.Timeout | undefined;

  const connection = connect(open, {
    onReady() {
      ready = true;
      startHead();
    },
    onExit: end,
  });

  function end(error: unknown): void {
    clearTimeout(timer);
    connection.kill();
    const [head, ...unstarted] = queue.splice(0);
    head?.job.reject(error);
    events.onEnd(unstarted.map(({ job }) => job));
  }

  function watch(): void {
    clearTimeout(timer);
    const head = queue[0];
    if (!head || waits > 0) return;
    const error = (): EddError =>
      new EddError('TIMED_OUT', `The code did not finish in ${head.job.timeoutMs / 1000} s.`);
    // A result that arrived while this process was busy is read before the verdict.
    const expire = (): unknown => setImmediate(() => queue[0] === head && waits === 0 && end(error()));
    timer = setTimeout(expire, Math.min(deadline - performance.now(), 2 ** 31 - 1));
  }

  function startHead(): void {
    startedAt = performance.now();
    activeAtStart = connection.activeMs();
    deadline = startedAt + (queue[0]?.job.timeoutMs ?? 0);
    waits = 0;
    watch();
  }

  function finishHead(): void {
    window =
      performance.now() - startedAt < QUICK_MS ? Math.min(window * 2, MAX_AHEAD) : Math.ceil(window / 4);
    queue.shift();
    startHead();
    events.onRoom();
  }

  /** Stops the job's clock while the parent works for it. */
  function offTheClock(job: Job, service: Services[string]): Services[string] {
    return async (payload) => {
      if (waits++ === 0) waitingSince = performance.now();
      watch();
      try {
        return await service(payload);
      } finally {
        if (queue[0]?.job === job && --waits === 0) {
          deadline += performance.now() - waitingSince;
          watch();
        }
      }
    };
  }

  const lane: Lane = {
    owner,
    get idle() {
      return queue.length === 0;
    },
    get hasRoom() {
      return queue.length < window && waits === 0;
    },
    get busyMs() {
      return ready && queue.length > 0 ? performance.now() - startedAt : 0;
    },
    get computing() {
      return connection.activeMs() - activeAtStart > lane.busyMs / 2;
    },
    add(job) {
      if (job.owner !== lane.owner) [lane.owner, window] = [job.owner, 1];
      const services = Object.entries(job.services ?? {}).map(([name, service]) => [
        name,
        offTheClock(job, service),
      ]);
      const id = connection.call(
        { driver: job.driver, payload: job.payload, serial: true },
        {
          services: Object.fromEntries(services),
          onLog: job.onLog,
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
    cancel(job, reason) {
      const entry = queue.find((queued) => queued.job === job);
      if (!entry) return;
      connection.abort(entry.id);
      setTimeout(() => queue[0] === entry && end(reason), GRACE_MS).unref();
    },
    kill(reason) {
      for (const { job } of queue.splice(0)) job.reject(reason);
      end(reason);
    },
  };
  return lane;
}
