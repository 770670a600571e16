const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `listener` on abort, until the returned function is called. Hundreds of requests share one
 * signal, whose own list of listeners is slow to search and warns past ten.
 */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => {};
  signal.throwIfAborted();
  const waiting = listeners.get(signal) ?? new Set();
  if (!listeners.has(signal)) {
    listeners.set(signal, waiting);
    signal.addEventListener('abort', () => {
      for (const notify of waiting) notify();
    });
  }
  waiting.add(listener);
  return () => waiting.delete(listener);
}

/** Waits for `promise`, or rejects with the reason of the first signal that aborts. */
export async function abortable<T>(promise: Promise<T>, ...signals: (AbortSignal | undefined)[]): Promise<T> {
  const forgets: (() => void)[] = [];
  try {
    return await new Promise<T>((resolve, reject) => {
      promise.then(resolve, reject);
      for (const signal of signals) forgets.push(onAbort(signal, () => reject(signal?.reason)));
    });
  } finally {
    for (const forget of forgets) forget();
  }
}

export async function sleep(ms: number, ...signals: (AbortSignal | undefined)[]): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const elapsed = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, ms);
  });
  await abortable(elapsed, ...signals).finally(() => clearTimeout(timer));
}
