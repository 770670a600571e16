// The classes that an agent's own code meets. Plugins import them inside the host, so they import little.
import type { Json, JsonObject } from '../core/json.ts';
import { AgentRuntimeNotConfigured } from './errors.ts';
import type { SessionEvent } from './wire.ts';

/**
 * One record of a session's log. The runtime makes them.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { Event, EventLog } from 'edd-agent-tools';
 *
 * const stored = new Event({
 *   session_context_id: 's1', turn_id: 't1', run_id: 't1', seq: 1, event_id: 'e1', source: 'SDK',
 *   type: 'added', data: 5, schema_version: 1, created_at: '2027-01-01T00:00:00.000Z',
 * });
 * const [event] = await new EventLog({ get: async () => [stored] }).get();
 * assert.deepEqual([event?.turnId, event?.data], ['t1', 5]);
 * ```
 */
export class Event {
  readonly sessionContextId: string;
  readonly turnId: string;
  readonly seq: number;
  readonly eventId: string;
  /** SDK for what `eventLog.append` added. */
  readonly source: 'PLATFORM' | 'SDK';
  readonly type: string;
  readonly data: Json;
  readonly schemaVersion: number;
  /** ISO 8601. */
  readonly createdAt: string;

  constructor(event: SessionEvent) {
    this.sessionContextId = event.session_context_id;
    this.turnId = event.turn_id;
    this.seq = event.seq;
    this.eventId = event.event_id;
    this.source = event.source;
    this.type = event.type;
    this.data = event.data;
    this.schemaVersion = event.schema_version;
    this.createdAt = event.created_at;
    Object.freeze(this);
  }
}

export interface EventQuery {
  /** Only events whose `seq` is above this. */
  after?: number;
  type?: string;
  limit?: number;
}

function unbound(): Promise<never> {
  const hint = 'Run the agent with edd agent run or edd serve.';
  return Promise.reject(new AgentRuntimeNotConfigured('No runtime is behind this object.', { hint }));
}

/**
 * A session's history, which outlives the process. A test may pass its own `get` and `append`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { EventLog } from 'edd-agent-tools';
 *
 * const log = new EventLog({ get: async () => [] });
 * assert.deepEqual(await log.get({ type: 'added' }), []);
 * await assert.rejects(log.append('added', 1), { code: 'AGENT_RUNTIME_NOT_CONFIGURED' });
 * ```
 */
export class EventLog {
  /** The events in order. In `init` they end before the message that woke the session. */
  readonly get: (query?: EventQuery) => Promise<Event[]>;
  /** Stores an event of your own. It works only while `execute` runs. */
  readonly append: (type: string, data?: unknown) => Promise<Event>;

  constructor({ get = unbound, append = unbound }: Partial<EventLog> = {}) {
    this.get = get;
    this.append = append;
  }
}

/**
 * Streams results before the turn ends. A test may pass its own `write`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { OutputWriter } from 'edd-agent-tools';
 *
 * const written: unknown[] = [];
 * await new OutputWriter(async (value) => void written.push(value)).write('Half way');
 * assert.deepEqual(written, ['Half way']);
 * ```
 */
export class OutputWriter {
  /** Resolves once the value is stored. Only then is it sent. */
  readonly write: (value: unknown) => Promise<void>;

  constructor(write: OutputWriter['write'] = unbound) {
    this.write = write;
  }
}

/**
 * What `init` gets.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { EventLog, SessionContext } from 'edd-agent-tools';
 *
 * const session = new SessionContext('s1', new EventLog({ get: async () => [] }));
 * assert.deepEqual([session.id, await session.eventLog.get()], ['s1', []]);
 * ```
 */
export class SessionContext {
  constructor(
    readonly id: string,
    readonly eventLog: EventLog,
  ) {}
}

/**
 * The message as the caller sent it. From a trigger it is `{topic, payload}`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { RequestInput } from 'edd-agent-tools';
 *
 * const { message } = new RequestInput({ topic: 'sensors/hall', payload: '21.5' });
 * assert.equal(message.topic, 'sensors/hall');
 * ```
 */
export class RequestInput<Message = Json> {
  constructor(readonly message: Message) {
    Object.freeze(this);
  }
}

export interface RequestControls {
  readonly isActive: boolean;
  readonly signal: AbortSignal;
  callTool(name: string, args: JsonObject): Promise<string>;
}

/**
 * What `execute` gets.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { EventLog, OutputWriter, RequestContext, SessionContext } from 'edd-agent-tools';
 *
 * const request = new RequestContext(new SessionContext('s1', new EventLog()), 't1', 'Hello', new OutputWriter());
 * assert.deepEqual([request.input.message, request.turnId, request.isActive], ['Hello', 't1', true]);
 * ```
 */
export class RequestContext<Message = Json> {
  readonly input: RequestInput<Message>;
  readonly #controls: RequestControls;

  constructor(
    readonly sessionContext: SessionContext,
    readonly turnId: string,
    message: Message,
    readonly output: OutputWriter,
    controls: RequestControls = { isActive: true, signal: new AbortController().signal, callTool: unbound },
  ) {
    this.input = new RequestInput(message);
    this.#controls = controls;
  }

  /** False once `execute` has returned, or the run has timed out or been cancelled. */
  get isActive(): boolean {
    return this.#controls.isActive;
  }

  /** Aborts when the run times out or is cancelled. */
  get signal(): AbortSignal {
    return this.#controls.signal;
  }

  /** Calls one of the agent's skills or `[[tools]]`, within the limits of its definition. */
  callTool(name: string, args: JsonObject = {}): Promise<string> {
    return this.#controls.callTool(name, args);
  }
}

/**
 * Ends the turn.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { Complete } from 'edd-agent-tools';
 *
 * assert.deepEqual(new Complete({ total: 3 }).value, { total: 3 });
 * ```
 */
export class Complete<Value = unknown> {
  readonly kind = 'complete';

  constructor(readonly value?: Value) {
    Object.freeze(this);
  }
}

/**
 * Pauses the turn. The session's next message continues it, under the same `turnId`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { Complete, InputRequired } from 'edd-agent-tools';
 *
 * const book = (city?: string) => (city ? new Complete(`Booked ${city}`) : new InputRequired('Where to?'));
 * assert.deepEqual([book().kind, book('Oslo').kind], ['input_required', 'complete']);
 * ```
 */
export class InputRequired<Value = unknown> {
  readonly kind = 'input_required';

  constructor(readonly value?: Value) {
    Object.freeze(this);
  }
}

export type ExecutionResult = Complete | InputRequired;

/**
 * An agent written as code. Each session gets an instance, whose requests come one at a time.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { AgentExecutor, Complete, EventLog, OutputWriter, RequestContext, SessionContext } from 'edd-agent-tools';
 *
 * class Shout extends AgentExecutor {
 *   async execute(request: RequestContext<string>) {
 *     await request.output.write('Clearing my throat');
 *     return new Complete(request.input.message.toUpperCase());
 *   }
 * }
 *
 * const written: unknown[] = [];
 * const output = new OutputWriter(async (value) => void written.push(value));
 * const request = new RequestContext(new SessionContext('s1', new EventLog()), 't1', 'hello', output);
 * assert.deepEqual(await new Shout().execute(request), new Complete('HELLO'));
 * assert.deepEqual(written, ['Clearing my throat']);
 * ```
 */
export abstract class AgentExecutor {
  /** Runs before the instance's first request. Rebuild here, from the event log, what must survive a restart. */
  init(_session: SessionContext): void | Promise<void> {}

  abstract execute(request: RequestContext<unknown>): ExecutionResult | Promise<ExecutionResult>;
}
