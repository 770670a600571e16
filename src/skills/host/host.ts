import { availableParallelism } from 'node:os';
import { EddError } from '../../core/errors.ts';
import { type Job, type Lane, openLane, SLOW_MS } from './lane.ts';
import type { OpenChannel } from './protocol.ts';

export type HostCall = Omit<Job, 'resolve' | 'reject'> & { signal?: AbortSignal; spawns?: boolean };

/** Runs users' code where it cannot stop edd. */
export interface Host {
  /** Rejects with an `EddError` when the code throws, exits, crashes or runs out of time. */
  call<T>(call: HostCall): Promise<T>;
  /** Starts a guest ahead of the first call, so that it boots while the caller prepares. */
  warmUp(): void;
  close(): void;
}

/** Up to this many guests, each owner has its own. Past it, idle guests change hands. */
const UNSHARED_LANES = 8;
const MAX_LANES = 32;
const UNOWNED = '';

export function createHost(open: OpenChannel, concurrency = MAX_LANES): Host {
  const maxLanes = Math.min(concurrency, MAX_LANES);
  const lanes = new Set<Lane>();
  const waiting = new Map<string, Job[]>();
  let recheck: NodeJS.Timeout | undefined;

  function addLane(owner: string): Lane {
    const lane = openLane(open, owner, {
      onRoom: dispatch,
      onEnd: () => lanes.delete(lane),
      onReturn(jobs) {
        if (jobs.length > 0) waiting.set(lane.owner, [...jobs, ...(waiting.get(lane.owner) ?? [])]);
        dispatch();
      },
    });
    lanes.add(lane);
    return lane;
  }

  function laneFor(owner: string): Lane | undefined {
    const own: Lane[] = [];
    let spare: Lane | undefined;
    for (const lane of lanes) {
      if (lane.owner === UNOWNED || (lane.owner === owner && lane.hasRoom)) return lane;
      if (lane.owner === owner) own.push(lane);
      else if (lane.idle) spare = lane;
    }
    // An owner gets another guest only when all of its own are slow.
    if (own.some((lane) => lane.busyMs < SLOW_MS)) return undefined;
    // More guests than cores would only slow each job down, into a timeout that it did not earn.
    if (own.filter((lane) => lane.computing).length >= availableParallelism()) return undefined;
    if (lanes.size < Math.min(UNSHARED_LANES, maxLanes)) return addLane(owner);
    if (spare && !spare.lingering) return spare;
    // A timer that its last owner left running could crash or block the next one's call.
    if (spare) {
      spare.retire();
      return addLane(owner);
    }
    const allWaiting = [...lanes].every((lane) => lane.busyMs >= SLOW_MS && !lane.computing);
    return lanes.size < maxLanes && (own.length > 0 || allWaiting) ? addLane(owner) : undefined;
  }

  function dispatch(): void {
    for (const [owner, jobs] of waiting) {
      for (let lane = laneFor(owner); lane; lane = jobs.length > 0 ? laneFor(owner) : undefined) {
        lane.add(jobs.shift() as Job);
      }
      if (jobs.length === 0) waiting.delete(owner);
    }
    if (waiting.size > 0) {
      recheck ??= setTimeout(() => {
        recheck = undefined;
        dispatch();
      }, SLOW_MS);
    }
  }

  function cancel(job: Job, reason: unknown): void {
    job.reject(reason);
    const others = waiting.get(job.owner)?.filter((queued) => queued !== job) ?? [];
    if (others.length > 0) waiting.set(job.owner, others);
    else waiting.delete(job.owner);
    for (const lane of lanes) lane.cancel(job);
  }

  // One listener a signal: a run's thousands of calls share theirs.
  const watched = new WeakMap<AbortSignal, Set<Job>>();
  function jobsOf(signal: AbortSignal): Set<Job> {
    const known = watched.get(signal);
    if (known) return known;
    const jobs = new Set<Job>();
    watched.set(signal, jobs);
    signal.addEventListener('abort', () => {
      for (const job of jobs) cancel(job, signal.reason);
    });
    return jobs;
  }

  return {
    call<T>({ signal, owner, driver, payload, timeoutMs, services, onLog }: HostCall): Promise<T> {
      return new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const cancellable = signal && jobsOf(signal);
        const job: Job = {
          owner,
          driver,
          payload,
          timeoutMs,
          services,
          onLog,
          resolve(value) {
            cancellable?.delete(job);
            resolve(value as T);
          },
          reject(error) {
            cancellable?.delete(job);
            reject(error);
          },
        };
        cancellable?.add(job);
        const jobs = waiting.get(job.owner);
        if (jobs) jobs.push(job);
        else waiting.set(job.owner, [job]);
        if (!jobs) dispatch();
      });
    },
    warmUp() {
      if (lanes.size === 0) addLane(UNOWNED);
    },
    close() {
      const closed = new EddError('HOST_CLOSED', 'edd stopped before the code finished.', {
        incomplete: true,
      });
      for (const job of [...waiting.values()].flat()) job.reject(closed);
      waiting.clear();
      clearTimeout(recheck);
      recheck = undefined;
      for (const lane of lanes) lane.kill(closed);
    },
  };
}
