import { useEffect, useRef, useState } from 'preact/hooks';
import { codeOf, isEddError, messageOf } from '../../../core/errors.ts';
import type { WireFailure } from '../../../runtime/wire.ts';
import { request, revision, UNREACHABLE } from './api.ts';

export const SLOW_MS = 3000;
export const LIVE_MS = 1000;
/** A view that is slow to make is asked for less often, so that an open tab takes a tenth of the server at most. */
const REST_FACTOR = 10;

export interface Resource<T> {
  data?: T;
  failure?: WireFailure;
}

export function failureOf(error: unknown): WireFailure {
  return isEddError(error) ? error : { code: 'INTERNAL', message: messageOf(error) };
}

/**
 * The JSON at a path. It is read again after a change, on a return to the window and, while the tab
 * is in view, `everyMs`. An answer that is the same as the last draws nothing.
 */
export function useResource<T>(path: string | undefined, everyMs?: number): Resource<T> {
  const [held, setHeld] = useState<Resource<T> & { path?: string; text?: string }>({});
  useEffect(() => {
    if (!path) return;
    const left = new AbortController();
    const { signal } = left;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let reading = false;
    async function read(): Promise<void> {
      if (reading) return;
      reading = true;
      clearTimeout(timer);
      const start = performance.now();
      let restMs = everyMs;
      try {
        const text = await (await request(path as string, { signal })).text();
        setHeld((last) =>
          last.path === path && last.text === text ? last : { path, text, data: JSON.parse(text) },
        );
      } catch (error) {
        if (signal.aborted) return;
        const outage = codeOf(error) === UNREACHABLE;
        if (outage) restMs ??= SLOW_MS;
        setHeld((last) => (outage && last.path === path ? last : { path, failure: failureOf(error) }));
      }
      reading = false;
      if (restMs && !signal.aborted && !document.hidden)
        timer = setTimeout(read, Math.max(restMs, REST_FACTOR * (performance.now() - start)));
    }
    addEventListener('focus', read, { signal });
    document.addEventListener('visibilitychange', () => document.hidden || read(), { signal });
    read();
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [path, everyMs, revision.value]);
  return held.path === path ? held : {};
}

export interface Action<A extends unknown[], T> extends Resource<T> {
  busy: boolean;
  /** Never rejects. It does nothing while an earlier call is under way. */
  start(...args: A): Promise<void>;
}

/** Something that a person starts, with what came of it. `signal` aborts when they leave the view. */
export function useAction<A extends unknown[], T>(
  work: (signal: AbortSignal, ...args: A) => Promise<T>,
): Action<A, T> {
  const [state, setState] = useState<Resource<T> & { busy: boolean }>({ busy: false });
  const running = useRef<AbortController | undefined>(undefined);
  useEffect(() => () => running.current?.abort(), []);
  async function start(...args: A): Promise<void> {
    if (running.current) return;
    running.current = new AbortController();
    setState({ busy: true });
    try {
      setState({ busy: false, data: await work(running.current.signal, ...args) });
    } catch (error) {
      setState({ busy: false, failure: failureOf(error) });
    }
    running.current = undefined;
  }
  return { ...state, start };
}
