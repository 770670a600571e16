import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount } from '../format.ts';
import { Scroller } from './layout.tsx';

const PAGE_ROWS = 100;

export interface Column<T> {
  head: string;
  cell(item: T): ComponentChildren;
  numeric?: boolean;
}

/** A table that shows a hundred rows at a time. For lists that must scroll through thousands, use `VirtualList`. */
export function Table<T>({
  label,
  items,
  columns,
}: {
  label: string;
  items: readonly T[];
  columns: Column<NoInfer<T>>[];
}): VNode {
  const [shown, setShown] = useState(PAGE_ROWS);
  const align = (column: Column<T>): string | undefined => (column.numeric ? 'numeric' : undefined);
  return (
    <Scroller class="card" label={label}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.head} scope="col" class={align(column)}>
                {column.head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.slice(0, shown).map((item, row) => (
            <tr key={row}>
              {columns.map((column) => (
                <td key={column.head} class={align(column)}>
                  {column.cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {items.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown + PAGE_ROWS)}>
          Show more ({formatCount(items.length - shown)} left)
        </button>
      )}
    </Scroller>
  );
}
