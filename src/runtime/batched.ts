/** A batch ends at this weight, so that flushing it never stalls the server for long. */
const MAX_WEIGHT = 1000;
const PATIENT_MS = 25;

export interface BatchOptions {
  weight?: number;
  /** Nobody is waiting for it, so it may wait a little for a batch that is needed anyway. */
  patient?: boolean;
}

/**
 * Group commit. Items wait for the end of this turn of the event loop, or for the batch before them, and
 * then go to `flush` together and in order. `flush` gives each item's error, if they do not all fare alike.
 */
export function batched<Item>(
  flush: (items: Item[]) => Promise<Map<Item, unknown> | undefined>,
): (item: Item, options?: BatchOptions) => Promise<void> {
  const waiting: (BatchOptions & { item: Item; resolve(): void; reject(error: unknown): void })[] = [];
  let flushing = false;
  let timer: NodeJS.Timeout | undefined;

  function schedule(patient: boolean | undefined): void {
    if (flushing) return;
    if (patient) {
      timer ??= setTimeout(() => schedule(false), PATIENT_MS);
      return;
    }
    clearTimeout(timer);
    [flushing, timer] = [true, undefined];
    setImmediate(flushSome);
  }

  async function flushSome(): Promise<void> {
    let total = 0;
    const full = waiting.findIndex(({ weight = 1 }) => {
      total += weight;
      return total >= MAX_WEIGHT;
    });
    const batch = waiting.splice(0, full + 1 || waiting.length);
    const items = batch.map(({ item }) => item);
    const errors = await flush(items).catch((error: unknown) => new Map(items.map((item) => [item, error])));
    for (const { item, resolve, reject } of batch) {
      if (errors?.has(item)) reject(errors.get(item));
      else resolve();
    }
    flushing = false;
    if (waiting.length > 0) schedule(full < 0 && waiting.every(({ patient }) => patient));
  }

  return (item, { weight, patient } = {}) =>
    new Promise((resolve, reject) => {
      waiting.push({ item, weight, patient, resolve, reject });
      schedule(patient);
    });
}
