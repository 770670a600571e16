import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';

const OVERSCAN_ROWS = 8;

export interface VirtualListProps<T> {
  label: string;
  items: readonly T[];
  /** In pixels. Every row has this height. */
  rowHeight: number;
  /** An index, or -1. */
  selected: number;
  /** The arrow keys moved to an item. */
  onSelect(item: T): void;
  /** An item was clicked, or Enter was pressed on it. */
  onOpen(item: T): void;
  /** The last rows came into view: time to fetch more. */
  onEnd?(): void;
  children(item: T): ComponentChildren;
}

/** A list box that draws only the rows in view. It fills its parent, and takes one tab stop. */
export function VirtualList<T>(props: VirtualListProps<T>): VNode {
  const { label, items, rowHeight, selected, onSelect, onOpen, onEnd, children } = props;
  const id = useId();
  const box = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  const [pageRows, setPageRows] = useState(1);

  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    const measure = (): void => {
      setPageRows(Math.ceil(element.clientHeight / rowHeight));
      setTopRow(Math.floor(element.scrollTop / rowHeight));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [rowHeight]);

  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    if (selected < 0) return;
    const top = selected * rowHeight;
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + rowHeight - element.clientHeight));
  }, [selected, rowHeight]);

  const from = Math.max(0, Math.min(topRow, items.length - pageRows) - OVERSCAN_ROWS);
  const to = Math.min(items.length, from + pageRows + 2 * OVERSCAN_ROWS);
  useLayoutEffect(() => {
    if (to === items.length) onEnd?.();
  }, [to === items.length, items.length]);

  function onKeyDown(event: KeyboardEvent): void {
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: pageRows,
      PageUp: -pageRows,
      End: Infinity,
      Home: -Infinity,
      Enter: 0,
    };
    const step = steps[event.key];
    const item =
      step === undefined ? undefined : items[Math.max(0, Math.min(items.length - 1, selected + step))];
    if (item === undefined) return;
    event.preventDefault();
    (step === 0 ? onOpen : onSelect)(item);
  }

  return (
    <div
      ref={box}
      class="virtual-list"
      role="listbox"
      aria-label={label}
      aria-activedescendant={selected >= from && selected < to ? `${id}-${selected}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / rowHeight))}
    >
      <div style={{ height: `${items.length * rowHeight}px`, paddingTop: `${from * rowHeight}px` }}>
        {items.slice(from, to).map((item, offset) => (
          // biome-ignore lint/a11y: the list box holds the focus and handles the keys.
          <div
            key={from + offset}
            id={`${id}-${from + offset}`}
            class="row"
            role="option"
            aria-selected={from + offset === selected}
            aria-posinset={from + offset + 1}
            aria-setsize={items.length}
            style={{ height: `${rowHeight}px` }}
            onClick={() => onOpen(item)}
          >
            {children(item)}
          </div>
        ))}
      </div>
    </div>
  );
}
