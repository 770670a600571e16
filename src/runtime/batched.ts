/**
 * Group commit. Items wait for the end of this turn of the event loop, or for the batch before them, and
 * then go to `flush` together and in order. `flush` gives each item's error, if they do not all fare alike.
 */
export function batched<Item>(
  flush: (items: Item[]) => Promise<Map<Item, unknown> | undefined>,
  weigh: (item: Item) => number = () => 1,
  maxWeight = 1000,
): (item: Item) => Promise<void> {
  const waiting: { item: Item; resolve(): void; reject(error: unknown): void }[] = [];
  let scheduled = false;

  async function flushSome(): Promise<void> {
    let weight = 0;
    const full = waiting.findIndex(({ item }) => {
      weight += weigh(item);
      return weight >= maxWeight;
    });
    const batch = waiting.splice(0, full + 1 || waiting.length);
    const items = batch.map(({ item }) => item);
    const errors = await flush(items).catch((error: unknown) => new Map(items.map((item) => [item, error])));
    for (const { item, resolve, reject } of batch) {
      if (errors?.has(item)) reject(errors.get(item));
      else resolve();
    }
    scheduled = waiting.length > 0;
    if (scheduled) setImmediate(flushSome);
  }

  return (item) =>
    new Promise((resolve, reject) => {
      waiting.push({ item, resolve, reject });
      if (!scheduled) setImmediate(flushSome);
      scheduled = true;
    });
}
