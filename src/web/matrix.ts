import type { Routing } from '../evals/results.ts';

export interface MatrixRow {
  owner: string;
  total: number;
  /** By the skill that was chosen; null where none was. */
  counts: Map<string | null, number>;
  /** The queries that went anywhere but to their owner. */
  lost: number;
}

export interface Matrix {
  rows: MatrixRow[];
  /** The owners in the rows' order, then other skills that were chosen, then null. */
  columns: (string | null)[];
}

/** A row for each owner, those that lost most first. */
export function matrixRows({ cells }: Routing): MatrixRow[] {
  const rows = new Map<string, MatrixRow>();
  for (const { owner, selected, count } of cells) {
    const row = rows.get(owner) ?? { owner, total: 0, lost: 0, counts: new Map() };
    rows.set(owner, row);
    row.counts.set(selected, count);
    row.total += count;
    if (selected !== owner) row.lost += count;
  }
  return [...rows.values()].sort((a, b) => b.lost - a.lost || (a.owner < b.owner ? -1 : 1));
}

/** Undefined when a grid would be too wide to read: then list each row's `takers`. */
export function toMatrix(rows: MatrixRow[], maxColumns: number): Matrix | undefined {
  const chosen = new Set([...rows.map((row) => row.owner), ...rows.flatMap((row) => [...row.counts.keys()])]);
  chosen.delete(null);
  return chosen.size < maxColumns ? { rows, columns: [...chosen, null] } : undefined;
}

/** Who took a row's lost queries, most first. */
export function takers({ owner, counts }: MatrixRow): [selected: string | null, count: number][] {
  return [...counts].filter(([selected]) => selected !== owner).sort((a, b) => b[1] - a[1]);
}
