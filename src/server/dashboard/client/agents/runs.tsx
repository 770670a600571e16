import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AgentDetail, Run, RunPage } from '../../../../runtime/wire.ts';
import { counted, formatCount, formatDuration, formatMoment } from '../../../../web/format.ts';
import { Select } from '../../../../web/ui/filters.tsx';
import { Empty } from '../../../../web/ui/layout.tsx';
import { href, navigate, route } from '../../../../web/ui/router.ts';
import { type Column, Table } from '../../../../web/ui/table.tsx';
import { VirtualList } from '../../../../web/ui/virtual-list.tsx';
import { api } from '../api.ts';
import { LIVE_MS, useResource } from '../hooks.ts';
import { usePaged } from '../paged.ts';
import { Failure, Pending } from '../parts.tsx';
import { RUN_TONES, RunBadge } from './status.tsx';

const RECENT_RUNS = 8;
const PAGE_RUNS = 200;
const ROW_HEIGHT = 40;
const SHORT_ID = 8;

type Props = { agent: AgentDetail };

const runHref = (agent: string, { id }: Run): string => href(['agents', agent, 'runs', id]);
/** Ids begin with the time, so their ends tell them apart. */
export const shortId = (id: string): string => id.slice(-SHORT_ID);

function columns(idCell: (run: Run) => ComponentChildren): Column<Run>[] {
  return [
    { head: 'Run ID', cell: idCell },
    { head: 'Status', cell: ({ status }) => <RunBadge status={status} /> },
    { head: 'Message', cell: ({ preview }) => <span class="muted preview">{preview}</span> },
    {
      head: 'Started',
      cell: ({ started_at }) => <span class="nowrap">{started_at ? formatMoment(started_at) : '–'}</span>,
    },
    {
      head: 'Duration',
      numeric: true,
      cell: ({ duration_ms }) => (duration_ms === null ? '–' : formatDuration(duration_ms)),
    },
    {
      head: 'Tokens',
      numeric: true,
      cell: ({ usage }) => formatCount(usage.input_tokens + usage.output_tokens),
    },
  ];
}

const ROW_COLUMNS = columns(({ id }) => <code>{shortId(id)}</code>);

function NoRuns({ agent: { name, trigger } }: Props): VNode {
  return (
    <Empty title="No runs yet">
      {trigger ? (
        <>
          Each message on <code>{trigger.topic}</code> starts one.
        </>
      ) : (
        <a href={href(['sessions', name])}>Send it a message</a>
      )}
    </Empty>
  );
}

export function RecentRuns({ agent }: Props): VNode {
  const page = useResource<RunPage>(api`/agents/${agent.name}/runs?limit=${RECENT_RUNS}`, LIVE_MS);
  if (!page.data) return <Pending of={page} />;
  if (page.data.runs.length === 0) {
    return (
      <div class="card">
        <NoRuns agent={agent} />
      </div>
    );
  }
  const link = (run: Run): VNode => (
    <a href={runHref(agent.name, run)}>
      <code class="nowrap">{shortId(run.id)}</code>
    </a>
  );
  return <Table label="Recent runs" items={page.data.runs} columns={columns(link)} />;
}

function Cells({ of }: { of(column: Column<Run>): ComponentChildren }): VNode {
  return (
    <>
      {ROW_COLUMNS.map((column) => (
        <span key={column.head} class={column.numeric ? 'numeric' : undefined}>
          {of(column)}
        </span>
      ))}
    </>
  );
}

function History({ agent, status, onReset }: Props & { status?: string; onReset(): void }): VNode {
  const path =
    api`/agents/${agent.name}/runs?limit=${PAGE_RUNS}` +
    (status ? `&${new URLSearchParams({ status })}` : '');
  const paged = usePaged(path, (page: RunPage) => page.runs);
  const [selected, setSelected] = useState<string>();
  const runs = paged.data;
  return (
    <div class="stack run-history">
      <div class="filters">
        <Select param="status" all="Any status" values={Object.keys(RUN_TONES)} />
        {runs && (
          <span class="label">
            {paged.more
              ? `The newest ${formatCount(runs.length)}; scroll for more`
              : counted(runs.length, 'run')}
          </span>
        )}
        {paged.paused && (
          <button type="button" class="last" onClick={onReset}>
            Back to the newest
          </button>
        )}
      </div>
      {runs ? <Failure of={paged.failure} /> : <Pending of={paged} />}
      {runs?.length === 0 &&
        (status ? <Empty title={`No run has the status ${status}`} /> : <NoRuns agent={agent} />)}
      {runs && runs.length > 0 && (
        <div class="card run-rows">
          <div class="run-heads label" aria-hidden="true">
            <Cells of={({ head }) => head} />
          </div>
          <VirtualList
            label="Runs"
            items={runs}
            rowHeight={ROW_HEIGHT}
            selected={selected ? runs.findIndex(({ id }) => id === selected) : -1}
            onSelect={({ id }) => setSelected(id)}
            onOpen={(run) => navigate(runHref(agent.name, run))}
            onEnd={paged.more}
          >
            {(run) => <Cells of={({ cell }) => cell(run)} />}
          </VirtualList>
        </div>
      )}
    </div>
  );
}

export function AllRuns({ agent }: Props): VNode {
  const [resets, setResets] = useState(0);
  return (
    <History
      key={resets}
      agent={agent}
      status={route.value.params.status}
      onReset={() => setResets(resets + 1)}
    />
  );
}
