// What a process and all its descendants use, from Linux's /proc. Elsewhere the figures are 0, and are not shown.
import { readdirSync, readFileSync } from 'node:fs';

export interface Resources {
  cpuSeconds: number;
  peakMib: number;
}

const SAMPLE_MS = 10;
const TICKS_PER_SECOND = 100;

/** A process may end between any two reads. */
function ifAlive<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

const proc = (path: string): string => ifAlive(() => readFileSync(`/proc/${path}`, 'latin1'), '');

function treeOf(pid: string): string[] {
  const threads = ifAlive(() => readdirSync(`/proc/${pid}/task`), []);
  const children = threads.flatMap((thread) => proc(`${pid}/task/${thread}/children`).match(/\d+/g) ?? []);
  return [pid, ...children.flatMap(treeOf)];
}

/** `reaped` is the time of the children that the process has waited for. */
function ticksOf(pid: string): { own: number; reaped: number } {
  const fields = proc(`${pid}/stat`).replace(/.*\) /, '').split(' ').map(Number);
  const [user = 0, system = 0, childUser = 0, childSystem = 0] = fields.slice(11);
  return { own: user + system, reaped: childUser + childSystem };
}

/** Samples a child's tree until the returned function is called. No other child may end meanwhile. */
export function watchTree(root: number): () => Resources {
  const reapedBefore = ticksOf('self').reaped;
  const ticks = new Map<string, number>();
  let peakKib = 0;
  const timer = setInterval(() => {
    let residentKib = 0;
    for (const pid of treeOf(String(root))) {
      const [, highest = 0, resident = 0] =
        /VmHWM:\s*(\d+) kB\nVmRSS:\s*(\d+)/.exec(proc(`${pid}/status`)) ?? [];
      residentKib += Number(resident);
      peakKib = Math.max(peakKib, Number(highest), residentKib);
      ticks.set(pid, ticksOf(pid).own || (ticks.get(pid) ?? 0));
    }
  }, SAMPLE_MS);
  return () => {
    clearInterval(timer);
    // The kernel's count misses processes that nobody waited for, and the samples miss the last moments.
    const sampled = [...ticks.values()].reduce((sum, each) => sum + each, 0);
    const counted = ticksOf('self').reaped - reapedBefore;
    return { cpuSeconds: Math.max(sampled, counted) / TICKS_PER_SECOND, peakMib: peakKib / 1024 };
  };
}
