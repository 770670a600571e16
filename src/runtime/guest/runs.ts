// The guest's half of the watch in plugin/thread.ts: which run is executing, and when its loops must end.
import { AsyncLocalStorage } from 'node:async_hooks';
import { EddError } from '../../core/errors.ts';
import type { Link } from '../../skills/host/protocol.ts';
import { LOOP_GUARD, SHARED, STOP } from '../plugin/protocol.ts';

const BEAT_MS = 40;
/** A run must be seen looping for this long, so that one that merely comes next is not blamed. */
const SUSPECT_MS = 100;

export interface GuestRun {
  session: string;
  link: Link;
  phase: 'init' | 'execute' | 'ended';
  /** Why it ended while its code was still going. */
  abandoned?: Error;
  abandon(reason: Error): void;
}

export const currentRun = new AsyncLocalStorage<GuestRun>();

let shared: Int32Array;
let abandonedRuns = 0;
let suspect: { run: GuestRun | undefined; since: number } | undefined;

function beat(): void {
  suspect = undefined;
  Atomics.add(shared, SHARED.beat, 1);
}

function checkLoop(stop: number): void {
  const run = currentRun.getStore();
  if (run?.abandoned) throw run.abandoned;
  if (stop === STOP.none || (stop === STOP.strays && run && run.phase !== 'ended')) return;
  if (suspect && suspect.run !== run) beat();
  suspect ??= { run, since: performance.now() };
  if (performance.now() - suspect.since < SUSPECT_MS) return;
  const error = new EddError('RUN_TIMED_OUT', "A loop kept the agent's other runs waiting, and was ended.", {
    hint: 'Let long work await a timer now and then, or move it into a skill.',
  });
  run?.abandon(error);
  throw error;
}

export function watchLoops(memory: Int32Array): void {
  shared = memory;
  setInterval(beat, BEAT_MS);
  const guard = (): void => {
    const stop = Atomics.load(shared, SHARED.stop);
    if (stop !== STOP.none || abandonedRuns > 0) checkLoop(stop);
  };
  Object.defineProperty(globalThis, LOOP_GUARD, { value: guard });
}

/** Whether the turn may start. If not, edd has given it to another thread. */
export function claimTicket(ticket: number): boolean {
  beat();
  for (;;) {
    const next = Atomics.load(shared, SHARED.ticket);
    if (next > ticket) return false;
    if (Atomics.compareExchange(shared, SHARED.ticket, next, ticket + 1) === next) return true;
  }
}

/** Settles with `work`, or as soon as the run is abandoned. The loops of an abandoned run throw. */
export function startRun<T>(session: string, link: Link, work: (run: GuestRun) => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    let working = true;
    const run: GuestRun = {
      session,
      link,
      phase: 'init',
      abandon(reason) {
        if (working && !run.abandoned) abandonedRuns++;
        run.abandoned ??= reason;
        run.phase = 'ended';
        reject(reason);
      },
    };
    link.signal.throwIfAborted();
    link.signal.onabort = () =>
      run.abandon(new EddError('CANCELLED', 'The run has timed out or been cancelled.'));
    currentRun
      .run(run, work, run)
      .then(resolve, reject)
      .finally(() => {
        working = false;
        run.phase = 'ended';
        if (run.abandoned) abandonedRuns--;
      });
  });
}
