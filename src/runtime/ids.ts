import { randomUUID } from 'node:crypto';

let last = 0;

/** A version 7 UUID. Those of one process sort in the order in which they were made. */
export function orderedId(): string {
  // The 12 bits after the milliseconds count the ids of one millisecond.
  last = Math.max(last + 1, (Date.now() - 2 ** 40) * 4096);
  const time = (Math.floor(last / 4096) + 2 ** 40).toString(16).padStart(12, '0');
  const count = (last % 4096).toString(16).padStart(3, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${count}${randomUUID().slice(18)}`;
}
