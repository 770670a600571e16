// The objects that an executor is given, bound to the runs of its session.
import { EddError, messageOf } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';
import {
  EventAppendNotActive,
  EventSerializationFailed,
  OutputNotActive,
  SessionContextBindingMismatch,
} from '../errors.ts';
import { RESERVED_TYPE } from '../events.ts';
import {
  Event,
  EventLog,
  type EventQuery,
  OutputWriter,
  RequestContext,
  SessionContext,
} from '../executor.ts';
import type { TurnCall } from '../plugin/protocol.ts';
import type { EventPage, SessionEvent } from '../wire.ts';
import { currentRun, type GuestRun } from './runs.ts';

const MAX_EVENT_MIB = 4;
const MAX_DEPTH = 100;
/** What writes that nobody awaits may pile up to. Each counts as a kilobyte at least. */
const MAX_UNSTORED_MIB = 32;
const EVENT_TYPE = /^[^\p{Cc}\p{Cs}]{1,200}$/u;

/** A session's latest run. */
export interface Binding {
  run: GuestRun;
  call: TurnCall;
  unstored: number;
}

/** `JSON.stringify` would drop these, or turn them into null or {}, without a word. */
function isLossy(value: unknown): boolean {
  if (typeof value === 'number') return !Number.isFinite(value);
  const kinds = [Map, Set, Promise, Error, Function];
  return typeof value === 'symbol' || kinds.some((kind) => value instanceof kind);
}

export function toJsonText(value: unknown): string {
  const depths = new Map<unknown, number>();
  try {
    const text = JSON.stringify(value ?? null, function (this: unknown, _, part: unknown) {
      if (isLossy(part)) throw new Error(`it holds ${Object.prototype.toString.call(part)}`);
      if (typeof part !== 'object') return part;
      const depth = (depths.get(this) ?? 0) + 1;
      if (depth > MAX_DEPTH) throw new Error(`it is nested over ${MAX_DEPTH} deep`);
      depths.set(part, depth);
      return part;
    });
    if (Buffer.byteLength(text) > MAX_EVENT_MIB * 2 ** 20) throw new Error(`it is over ${MAX_EVENT_MIB} MiB`);
    return text;
  } catch (error) {
    throw new EventSerializationFailed(
      `The value cannot be stored as JSON: ${messageOf(error).split('\n')[0]}.`,
    );
  }
}

/** Throws at once, rather than rejecting, when the code writes faster than the store: it is not looking at promises. */
function store<T>(binding: Binding, value: unknown, send: (json: Json) => Promise<T>): Promise<T> {
  if (binding.unstored > MAX_UNSTORED_MIB * 2 ** 20) {
    const hint = 'Await output.write and eventLog.append.';
    throw new EddError('TOO_MANY_WRITES', `Over ${MAX_UNSTORED_MIB} MiB of events wait to be stored.`, {
      hint,
    });
  }
  let size = 1024;
  const storing = async (): Promise<T> => {
    binding.unstored += size;
    const text = toJsonText(value);
    binding.unstored += text.length;
    size += text.length;
    return send(JSON.parse(text));
  };
  return storing().finally(() => {
    binding.unstored -= size;
  });
}

function refusal({ run: own }: Binding, otherwise: Error): Promise<never> {
  const running = currentRun.getStore();
  if (!running || running.phase === 'ended' || running.session === own.session)
    return Promise.reject(otherwise);
  const message = `A request of the session "${running.session}" used the event log of another.`;
  return Promise.reject(new SessionContextBindingMismatch(message, { hint: 'Use request.sessionContext.' }));
}

async function read(
  { run, call }: Binding,
  { after = 0, type, limit = Infinity }: EventQuery,
): Promise<Event[]> {
  const last = run.phase === 'init' ? call.head : Infinity;
  const events: Event[] = [];
  for (let next: number | null = after; next !== null && next < last && events.length < limit; ) {
    const page: EventPage = await run.link.ask('read', next);
    for (const event of page.events)
      if (event.seq <= last && (type ?? event.type) === event.type) events.push(new Event(event));
    next = page.next;
  }
  return events.slice(0, limit);
}

export function sessionContext(binding: Binding): SessionContext {
  const eventLog = new EventLog({
    get(query = {}) {
      if (binding.run.phase !== 'ended') return read(binding, query);
      return refusal(binding, new EddError('NO_SERVICE', 'eventLog.get works only in init and execute.'));
    },
    append(type, data) {
      const { phase, link } = binding.run;
      if (phase !== 'execute')
        return refusal(binding, new EventAppendNotActive('eventLog.append works only while execute runs.'));
      return store(binding, data, async (json) => {
        if (typeof type !== 'string' || !EVENT_TYPE.test(type) || RESERVED_TYPE.test(type)) {
          const hint = "Use one line of up to 200 characters that is none of edd's own types.";
          throw new EventSerializationFailed(`${JSON.stringify(type)} cannot be an event's type.`, { hint });
        }
        return new Event(await link.ask<SessionEvent>('append', { type, data: json }));
      });
    },
  });
  return new SessionContext(binding.call.session, eventLog);
}

export function requestContext(binding: Binding, session: SessionContext): RequestContext {
  const { run, call } = binding;
  const output = new OutputWriter((value) =>
    run.phase === 'execute'
      ? store(binding, value, (json) => run.link.ask('write', json))
      : Promise.reject(new OutputNotActive('output.write was called after its request had ended.')),
  );
  return new RequestContext(session, call.turnId, call.message, output, {
    get isActive() {
      return run.phase === 'execute';
    },
    signal: run.link.signal,
    callTool: async (name, args) => run.link.ask('tool', { name, args: JSON.parse(toJsonText(args)) }),
  });
}
