import { EddError } from '../../core/errors.ts';
import type { ModelRequest, ModelSource } from '../../models/model.ts';
import {
  type Call,
  type FromGuest,
  fromWire,
  type OpenChannel,
  type Settlement,
  type ToGuest,
  toWire,
} from './protocol.ts';

/** What the parent does for a guest during a call, by name. */
export type Services = Record<string, (payload: never) => unknown>;

export interface CallHandlers {
  services?: Services;
  /** Hears of each use of a service, and when it has been served. */
  onAsk?(served: Promise<unknown>): void;
  /** What the code printed. */
  onLog?(text: string): void;
  onDone(value: unknown): void;
  /** The code threw or exited. The guest lives on. */
  onFail(error: EddError): void;
}

/** One guest. It knows nothing of time limits or retries: its owner decides when to `kill`. */
export interface Connection {
  /** Returns the call's id. Calls made in one tick travel as one message. */
  call(call: Omit<Call, 'id'>, handlers: CallHandlers): number;
  /** Aborts the call's `signal`. The code may ignore it. */
  abort(id: number): void;
  /** Takes back the serial calls that have not begun. `onRecalled` hears which they were. */
  recall(): void;
  activeMs(): number;
  /** Whether a timer was still set when the last serial call ended. */
  lingering(): boolean;
  /** No handler is called after this. */
  kill(): void;
}

export interface ConnectionEvents {
  onReady?(): void;
  onRecalled?(calls: number[]): void;
  /** The guest died, and its open calls will never settle. */
  onExit(error: EddError): void;
}

export interface ModelAsk {
  model?: string;
  request: ModelRequest;
  sample?: string;
}

/** The service behind `context.request` and `new GeminiClient()` in a guest. */
export function modelService(models: ModelSource, signal?: AbortSignal): Services {
  let asked: Map<string, number> | undefined;
  return {
    model(ask: ModelAsk) {
      // Code that asks the same thing again wants another answer, not the cached one.
      const key = JSON.stringify(ask);
      asked ??= new Map();
      const repeat = asked.get(key) ?? 0;
      asked.set(key, repeat + 1);
      return models(ask.model).generate(ask.request, { sample: `${ask.sample ?? ''}#${repeat}`, signal });
    },
  };
}

async function serve(services: Services | undefined, service: string, payload: unknown): Promise<Settlement> {
  try {
    if (!services || !Object.hasOwn(services, service)) {
      throw new EddError('NO_SERVICE', `"${service}" is not available to this code now.`);
    }
    return { value: await services[service]?.(payload as never) };
  } catch (error) {
    return { error: toWire(error) };
  }
}

export function connect(open: OpenChannel, events: ConnectionEvents): Connection {
  const openCalls = new Map<number, CallHandlers>();
  let outbox: Call[] = [];
  let nextId = 0;
  let alive = true;
  let lingering = false;

  function onMessage(message: FromGuest): void {
    if (!alive) return;
    if (message.type === 'ready') {
      events.onReady?.();
      return;
    }
    if (message.type === 'recalled') {
      for (const call of message.calls) openCalls.delete(call);
      events.onRecalled?.(message.calls);
      return;
    }
    const handlers = openCalls.get(message.call);
    if (message.type === 'log') {
      handlers?.onLog?.(message.text);
    } else if (message.type === 'ask') {
      const served = serve(handlers?.services, message.service, message.payload);
      handlers?.onAsk?.(served);
      void served.then((settlement) => {
        if (alive) channel.send({ type: 'answer', ask: message.ask, ...settlement });
      });
    } else {
      lingering = message.lingering ?? false;
      openCalls.delete(message.call);
      if (openCalls.size === 0) channel.keepAlive(false);
      if (message.error) handlers?.onFail(fromWire(message.error));
      else handlers?.onDone(message.value);
    }
  }

  const channel = open({
    onMessage,
    onExit(error) {
      if (!alive) return;
      alive = false;
      events.onExit(error);
    },
  });
  channel.keepAlive(false);

  function flush(): void {
    if (alive) channel.send({ type: 'calls', calls: outbox });
    outbox = [];
  }

  /** After the flush, so that it cannot overtake the calls that it is about. */
  function sendLater(message: ToGuest): void {
    setImmediate(() => alive && channel.send(message));
  }

  return {
    call(call, handlers) {
      const id = nextId++;
      if (openCalls.size === 0) channel.keepAlive(true);
      openCalls.set(id, handlers);
      if (outbox.push({ id, ...call }) === 1) setImmediate(flush);
      return id;
    },
    abort: (id) => sendLater({ type: 'abort', call: id }),
    recall: () => sendLater({ type: 'recall' }),
    lingering: () => lingering,
    activeMs: () => channel.activeMs?.() ?? 0,
    kill() {
      alive = false;
      channel.kill();
    },
  };
}
