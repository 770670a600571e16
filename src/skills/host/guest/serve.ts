import { AsyncLocalStorage } from 'node:async_hooks';
import { pathToFileURL } from 'node:url';
import { EddError } from '../../../core/errors.ts';
import { setAmbientModels } from '../../../models/ambient.ts';
import type { ModelAsk } from '../connection.ts';
import {
  type Call,
  type Driver,
  type FromGuest,
  fromWire,
  type Link,
  type Settlement,
  type ToGuest,
  toWire,
} from '../protocol.ts';
import { DRIVERS } from './drivers.ts';

const MAX_LOG_LENGTH = 64 * 1024;

interface RunningCall extends Link {
  abort(): void;
  log(text: string): void;
  settle(settlement: Settlement): void;
}

/** The call that the running code belongs to, so that a stray timer's crash is blamed on no other. */
const current = new AsyncLocalStorage<RunningCall>();

/** Turns what would end the guest, or write to edd's own output, into something that one call did. */
function containUserCode(): void {
  const fail = (error: unknown): void => current.getStore()?.settle({ error: toWire(error) });
  process.setSourceMapsEnabled(true);
  process.on('uncaughtException', fail).on('unhandledRejection', fail);
  process.exit = (code) => {
    const error = new EddError('EXITED', `The code called process.exit(${code ?? ''}).`);
    fail(error);
    throw error;
  };
  for (const stream of [process.stdout, process.stderr]) {
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      current.getStore()?.log(typeof chunk === 'string' ? chunk : Buffer.from(chunk).toString());
      rest.find((argument) => typeof argument === 'function')?.();
      return true;
    };
  }
  setAmbientModels((model) => ({
    id: model ?? 'host',
    async generate(request, options) {
      const call = current.getStore();
      if (!call)
        throw new EddError('NO_SERVICE', 'A model can be asked only while edd is calling this code.');
      return call.ask('model', { model, request, sample: options?.sample } satisfies ModelAsk);
    },
  }));
}

async function loadDriver(name: string): Promise<Driver> {
  return DRIVERS[name] ?? (await import(pathToFileURL(name).href)).default;
}

/** The guest's side of the protocol. Returns the handler of the parent's messages. */
export function serveParent(send: (message: FromGuest) => void): (message: ToGuest) => void {
  const calls = new Map<number, RunningCall>();
  const asks = new Map<number, (settlement: Settlement) => void>();
  const serial: { id: number; start(): void }[] = [];
  let nextAsk = 0;

  function accept({ id, driver, payload, serial: isSerial }: Call): void {
    // Made on demand: most skills never look at their signal, and a controller costs more than they do.
    let controller: AbortController | undefined;
    let logged = 0;
    const call: RunningCall = {
      get signal() {
        controller ??= new AbortController();
        return controller.signal;
      },
      abort() {
        controller ??= new AbortController();
        controller.abort();
      },
      ask: <T>(service: string, question: unknown) =>
        new Promise<T>((resolve, reject) => {
          const ask = nextAsk++;
          asks.set(ask, (answer) =>
            answer.error ? reject(fromWire(answer.error)) : resolve(answer.value as T),
          );
          send({ type: 'ask', call: id, ask, service, payload: question });
        }),
      log(text) {
        if (logged < MAX_LOG_LENGTH)
          send({ type: 'log', call: id, text: text.slice(0, MAX_LOG_LENGTH - logged) });
        logged += text.length;
      },
      settle(settlement) {
        if (!calls.delete(id)) return;
        const lingering =
          isSerial && serial.length === 1 && process.getActiveResourcesInfo().includes('Timeout');
        send({ type: 'done', call: id, lingering, ...settlement });
        if (!isSerial) return;
        serial.shift();
        queueMicrotask(() => serial[0]?.start());
      },
    };
    calls.set(id, call);

    let started = false;
    const run = async (): Promise<void> => {
      if (started) return;
      started = true;
      try {
        controller?.signal.throwIfAborted();
        call.settle({ value: await (await loadDriver(driver))(payload as never, call) });
      } catch (error) {
        call.settle({ error: toWire(error) });
      }
    };
    const start = (): void => void current.run(call, run);
    if (!isSerial || serial.push({ id, start }) === 1) start();
  }

  containUserCode();
  send({ type: 'ready' });
  return (message) => {
    if (message.type === 'calls') {
      for (const call of message.calls) accept(call);
    } else if (message.type === 'recall') {
      const recalled = serial.splice(1).map(({ id }) => id);
      for (const id of recalled) calls.delete(id);
      send({ type: 'recalled', calls: recalled });
    } else if (message.type === 'abort') {
      const call = calls.get(message.call);
      if (call) current.run(call, call.abort);
    } else {
      asks.get(message.ask)?.(message);
      asks.delete(message.ask);
    }
  };
}
