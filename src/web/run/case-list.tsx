import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Empty, Scroller, Split } from '../ui/layout.tsx';
import { hrefHere, navigate, route, setParams } from '../ui/router.ts';
import { VirtualList } from '../ui/virtual-list.tsx';
import type { CaseRef } from '../wording.ts';
import { caseParam } from './case-filter.ts';

const ROW_HEIGHT = 54;
const NOT_FILTERS = ['tab', 'case', 'open', 'before'];

interface CaseListProps<T> {
  items: readonly T[];
  toolbar: ComponentChildren;
  /** What to say when there are no items and no filter is the cause. */
  empty: string;
  row(item: T): ComponentChildren;
  detail(item: T): ComponentChildren;
}

/** Cases beside the detail of the one that the URL names, or else of the first. */
export function CaseList<T extends CaseRef>({ items, toolbar, empty, row, detail }: CaseListProps<T>): VNode {
  const { params } = route.value;
  const named = useMemo(
    () => (params.case ? items.findIndex((item) => caseParam(item) === params.case) : -1),
    [items, params.case],
  );
  const current = items[Math.max(0, named)];
  const filtered = Object.keys(params).some((name) => !NOT_FILTERS.includes(name));
  const list = current ? (
    <VirtualList
      label="Cases"
      items={items}
      rowHeight={ROW_HEIGHT}
      selected={Math.max(0, named)}
      onSelect={(item) => setParams({ case: caseParam(item) })}
      onOpen={(item) => navigate(hrefHere({ ...params, case: caseParam(item), open: '1' }))}
    >
      {row}
    </VirtualList>
  ) : (
    <Empty title={filtered ? 'No case matches' : empty}>
      {filtered && <a href={hrefHere({ before: params.before })}>Clear the filters</a>}
    </Empty>
  );
  return (
    <Split
      list={
        <>
          <div class="toolbar">{toolbar}</div>
          {list}
        </>
      }
      open={!!params.open && named >= 0}
      backHref={hrefHere({ ...params, open: undefined })}
    >
      {current && (
        <Scroller key={caseParam(current)} class="split-detail" label="Case detail">
          {detail(current)}
        </Scroller>
      )}
    </Split>
  );
}

export function RowText({ of: { id, skill }, note }: { of: CaseRef; note: string }): VNode {
  return (
    <span class="row-text">
      <span>
        {skill && <span class="muted">{skill} › </span>}
        <strong>{id}</strong>
      </span>
      <span class="muted">{note.slice(0, 200)}</span>
    </span>
  );
}
