import type { Cost } from './command.ts';

/** A line of the results, as it is printed. */
export interface Row {
  work: string;
  edd: string;
  /** Each peer's figure, the best first. */
  peers?: string[];
  /** How many times better than the best peer edd is. */
  ratio?: number;
  target?: string;
  /** Left out when there is no target, or it needs a peer that did not run. */
  met?: boolean;
}

export interface Target {
  text: string;
  /** `best` holds the lowest of the peers' figures, each by itself. */
  isMet(edd: Cost, best?: Cost): boolean | undefined;
}

export function timesFaster(times: number): Target {
  return { text: `${times}x`, isMet: (edd, best) => best && best.seconds >= times * edd.seconds };
}

export function under(seconds: number): Target {
  return { text: `under ${seconds} s`, isMet: (edd) => edd.seconds < seconds };
}

export function halfThe(figure: 'cpuSeconds' | 'peakMib'): Target {
  const text = `half the ${figure === 'peakMib' ? 'memory' : 'CPU'}`;
  return { text, isMet: (edd, best) => best && edd[figure] <= best[figure] / 2 };
}

export function formatCost({ seconds, cpuSeconds, peakMib }: Cost): string {
  const wall = `${seconds.toFixed(seconds < 1 ? 3 : 2)} s`;
  return peakMib ? `${wall} / ${Math.round(peakMib)} MiB / ${cpuSeconds.toFixed(2)} CPU s` : wall;
}

/** `costs` has edd's under "edd", and any peers' under their names. */
export function timedRow(work: string, costs: Record<string, Cost>, ...targets: Target[]): Row {
  const { edd, ...others } = costs as { edd: Cost } & Record<string, Cost>;
  const peers = Object.entries(others).sort(([, a], [, b]) => a.seconds - b.seconds);
  const lowest = (key: keyof Cost): number => Math.min(...peers.map(([, cost]) => cost[key]));
  const best = peers[0] && {
    seconds: lowest('seconds'),
    cpuSeconds: lowest('cpuSeconds'),
    peakMib: lowest('peakMib'),
  };
  const verdicts = targets.map(({ isMet }) => isMet(edd, best));
  return {
    work,
    edd: formatCost(edd),
    peers: peers.map(([name, cost]) => `${name}: ${formatCost(cost)}`),
    ratio: best && best.seconds / edd.seconds,
    target: targets.map(({ text }) => text).join(', '),
    // A miss or an unknown, else true when there are targets at all.
    met: verdicts.includes(false) ? false : verdicts.includes(undefined) ? undefined : verdicts[0],
  };
}

const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;

export function formatHeader(withPeers: boolean): string {
  const titles = ['work', 'edd', ...(withPeers ? ['best peer', 'ratio', 'other peers'] : []), 'target'];
  return `${line(titles)}\n${line(titles.map(() => '---'))}`;
}

export function formatRow(
  { work, edd, peers = [], ratio, target = '', met }: Row,
  withPeers: boolean,
): string {
  const [best = '', ...others] = peers;
  const comparison = [best, ratio ? `${ratio.toFixed(1)}x` : '', others.join('<br>')];
  const verdict = met === undefined ? '' : `: ${met ? 'met' : '**missed**'}`;
  return line([work, edd, ...(withPeers ? comparison : []), target + verdict]);
}
