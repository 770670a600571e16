// One thread of a plugin, which many sessions share, and the watch that keeps one of them from holding it.
import { EddError } from '../../core/errors.ts';
import { packagePath } from '../../core/package.ts';
import type { Project } from '../../core/project.ts';
import { onAbort } from '../../models/abort.ts';
import { type CallHandlers, connect } from '../../skills/host/connection.ts';
import { threadChannel } from '../../skills/host/thread.ts';
import { type GuestCall, type LoadCall, SHARED, STOP, type TurnCall, type TurnReturn } from './protocol.ts';

const DRIVER = packagePath('dist', 'agent-driver.js');
/** Time is counted in ticks, so that a pause of the whole process is not held against the guest. */
const TICK_MS = 100;
/** Turns that have not started by then go to another thread. */
const BLOCKED_MS = 1000;
/** How long the guards have to end a loop before the thread is killed. */
const GUARD_MS = 1500;
const LOAD_MS = 30_000;

type TurnHandlers = Pick<CallHandlers, 'services' | 'onLog'> & { signal: AbortSignal };

export interface PluginThread {
  /** Resolves to whether the class is a `BaseMemberAgent`. */
  loaded: Promise<boolean>;
  readonly alive: boolean;
  readonly blocked: boolean;
  /** Null means that the turn did not start here, and never will. */
  run(call: Omit<TurnCall, 'op' | 'ticket'>, handlers: TurnHandlers): Promise<TurnReturn>;
  forget(sessions: string[]): Promise<unknown>;
  kill(): void;
}

interface OpenCall {
  ticket?: number;
  signal?: AbortSignal;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** `holdMs` is how long code may keep the thread from other runs that have started in it. */
export function openThread(
  project: Project,
  load: Pick<LoadCall, 'module' | 'config'>,
  holdMs: number,
): PluginThread {
  const shared = new Int32Array(new SharedArrayBuffer(4 * Object.keys(SHARED).length));
  const calls = new Set<OpenCall>();
  const connection = connect(threadChannel(project), { onExit: end });
  const watch = setInterval(tick, TICK_MS).unref();
  let alive = true;
  let isLoaded = false;
  let nextTicket = 0;
  let beat = 0;
  let stalledMs = 0;
  let stoppingMs = 0;

  function takeBackUnstarted(): void {
    const firstUnstarted = Atomics.exchange(shared, SHARED.ticket, nextTicket);
    for (const call of calls)
      if ((call.ticket ?? -1) >= firstUnstarted && calls.delete(call)) call.resolve(null);
  }

  function end(error: EddError): void {
    alive = false;
    clearInterval(watch);
    connection.kill();
    takeBackUnstarted();
    for (const call of calls) call.reject(error);
    calls.clear();
  }

  function tick(): void {
    const now = Atomics.load(shared, SHARED.beat);
    stalledMs = now === beat || !isLoaded ? stalledMs + TICK_MS : 0;
    beat = now;
    if (!isLoaded) {
      if (stalledMs >= LOAD_MS) end(new EddError('TIMED_OUT', `Importing it took over ${LOAD_MS / 1000} s.`));
      return;
    }
    if (stalledMs >= BLOCKED_MS) takeBackUnstarted();
    const stop = stalledMs < holdMs ? STOP.none : hasLoneRun() ? STOP.strays : STOP.any;
    Atomics.store(shared, SHARED.stop, stop);
    stoppingMs = stop === STOP.any ? stoppingMs + TICK_MS : 0;
    if (stoppingMs > GUARD_MS) {
      const hint =
        'Some run of this agent was stuck in a package, a regular expression or a synchronous call.';
      end(new EddError('CRASHED', "The agent's thread did not respond, and was ended.", { hint }));
    }
  }

  /** A run that has the thread to itself may compute until its own time is up. */
  function hasLoneRun(): boolean {
    const [run, ...others] = [...calls].filter(({ signal }) => signal);
    return run?.signal?.aborted === false && others.length === 0;
  }

  function send<T>(payload: GuestCall, { signal, ...handlers }: Partial<TurnHandlers> = {}): Promise<T> {
    return new Promise<unknown>((resolve, reject) => {
      const call = { ticket: payload.op === 'turn' ? payload.ticket : undefined, signal, resolve, reject };
      const forget = onAbort(signal, () => connection.abort(id));
      const settle =
        (how: (value: unknown) => void) =>
        (value: unknown): void => {
          forget();
          calls.delete(call);
          how(value);
        };
      calls.add(call);
      const id = connection.call(
        { driver: DRIVER, payload, serial: false },
        { ...handlers, onDone: settle(resolve), onFail: settle(reject) },
      );
    }) as Promise<T>;
  }

  const kill = (): void => end(new EddError('CRASHED', "The agent's thread was ended."));
  const loaded = send<boolean>({ op: 'load', ...load, shared });
  loaded.then(() => {
    [isLoaded, stalledMs] = [true, 0];
  }, kill);

  return {
    loaded,
    get alive() {
      return alive;
    },
    get blocked() {
      return isLoaded && stalledMs >= BLOCKED_MS && Atomics.load(shared, SHARED.beat) === beat;
    },
    run: async (call, handlers) =>
      alive ? send({ op: 'turn', ticket: nextTicket++, ...call }, handlers) : null,
    forget: async (sessions) => alive && send({ op: 'forget', sessions }).catch(() => {}),
    kill,
  };
}
