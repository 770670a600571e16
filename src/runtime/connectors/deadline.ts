import { onAbort } from '../../models/abort.ts';

export const TIME_UP = Symbol('time up');

/** Runs `work` with a signal that aborts with `signal`, or after `ms` with the reason `TIME_UP`. */
export async function withDeadline<T>(
  ms: number,
  signal: AbortSignal,
  work: (limit: AbortSignal) => Promise<T>,
): Promise<T> {
  const limit = new AbortController();
  const forget = onAbort(signal, () => limit.abort(signal.reason));
  const timer = setTimeout(() => limit.abort(TIME_UP), ms);
  try {
    return await work(limit.signal);
  } finally {
    clearTimeout(timer);
    forget();
  }
}
