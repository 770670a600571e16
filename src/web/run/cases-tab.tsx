import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatDuration } from '../format.ts';
import type { ShownRun } from '../page-data.ts';
import { Badge, StatusIcon } from '../ui/badge.tsx';
import { Chips, SearchBox, Select } from '../ui/filters.tsx';
import { route, setParams } from '../ui/router.ts';
import { isFlaky, NO_SKILL, worstFirst } from '../wording.ts';
import { CaseDetail } from './case-detail.tsx';
import { hasStatus, inScope } from './case-filter.ts';
import { CaseList, RowText } from './case-list.tsx';

const STATUSES = [
  { value: 'failed', label: 'Failed', tone: 'failed' },
  { value: 'error', label: 'Errors', tone: 'error' },
  { value: 'skipped', label: 'Skipped', tone: 'skipped' },
  { value: 'passed', label: 'Passed', tone: 'passed' },
  { value: 'flaky', label: 'Flaky', tone: 'accent' },
] as const;

/** A filter that a link set, and that has no control of its own. */
function LinkedFilter({ param, prefix }: { param: string; prefix: string }): VNode | null {
  const value = route.value.params[param];
  if (!value) return null;
  return (
    <button
      type="button"
      class="chip removable"
      data-tone="accent"
      title="Remove this filter"
      onClick={() => setParams({ [param]: undefined })}
    >
      {prefix} {value}
    </button>
  );
}

export function CasesTab({ run }: { run: ShownRun }): VNode {
  const { q, skill, kind, evalset, chose, status } = route.value.params;
  const sorted = useMemo(() => worstFirst(run.cases), [run]);
  const scoped = useMemo(
    () => inScope(sorted, { q, skill, kind, evalset, chose }),
    [sorted, q, skill, kind, evalset, chose],
  );
  const items = useMemo(
    () => (status ? scoped.filter((result) => hasStatus(result, status)) : scoped),
    [scoped, status],
  );
  const chips = useMemo(
    () =>
      STATUSES.map((chip) => ({
        ...chip,
        count: scoped.filter((result) => hasStatus(result, chip.value)).length,
      })),
    [scoped],
  );
  const selects = useMemo(
    () => (
      <>
        <Select
          param="skill"
          all="All skills"
          values={[...new Set(run.evalsets.map((set) => set.skill ?? NO_SKILL))].sort()}
        />
        <Select param="kind" all="All kinds" values={[...new Set(run.evalsets.map((set) => set.kind))]} />
      </>
    ),
    [run],
  );
  return (
    <CaseList
      items={items}
      empty="This run has no cases"
      toolbar={
        <>
          <SearchBox label="Search cases" />
          {selects}
          <Chips param="status" chips={chips} />
          <LinkedFilter param="chose" prefix="Went to" />
          <LinkedFilter param="evalset" prefix="In" />
        </>
      }
      row={(result) => (
        <>
          <StatusIcon status={result.status} />
          <RowText of={result} note={result.input} />
          {isFlaky(result) && <Badge tone="accent">flaky</Badge>}
          <span class="row-aside">{formatDuration(result.duration_ms)}</span>
        </>
      )}
      detail={(result) => <CaseDetail result={result} />}
    />
  );
}
