import { randomUUID } from 'node:crypto';

const PER_MILLISECOND = 0x1000;
let time = 0;
let count = 0;

/** Sorts after the ids made before `when`, and before the others. */
export function firstIdAt(when: Date | number): string {
  const hex = Math.max(0, Number(when)).toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}-7`;
}

/** A version 7 UUID. Those of one process sort in the order in which they were made. */
export function orderedId(): string {
  const now = Date.now();
  if (now > time || ++count === PER_MILLISECOND) [time, count] = [Math.max(now, time + 1), 0];
  return firstIdAt(time) + count.toString(16).padStart(3, '0') + randomUUID().slice(18);
}
