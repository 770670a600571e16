import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunListing } from '../../../../evals/history.ts';
import { counted, formatCost, formatMoment, formatTally } from '../../../../web/format.ts';
import { StatusIcon, TallyBar } from '../../../../web/ui/badge.tsx';
import { Chips, Select } from '../../../../web/ui/filters.tsx';
import { Empty } from '../../../../web/ui/layout.tsx';
import { href, navigate, route } from '../../../../web/ui/router.ts';
import { type Column, Table } from '../../../../web/ui/table.tsx';
import { runTime, VERDICTS } from '../../../../web/wording.ts';
import { api } from '../api.ts';
import { SLOW_MS, useResource } from '../hooks.ts';
import { RunEvals, runningEvalId } from '../job.tsx';
import { Body, PendingView, View } from '../parts.tsx';

const NAMED_SKILLS = 2;

const COLUMNS: Column<RunListing>[] = [
  {
    head: 'Run',
    cell: ({ id, status, started_at }) => (
      <a class="named" href={href(['evals', id])}>
        {id === runningEvalId.value ? (
          <span class="spinner" role="img" aria-label="running" />
        ) : (
          <StatusIcon status={status} />
        )}
        {formatMoment(started_at)}
      </a>
    ),
  },
  {
    head: 'Cases',
    cell: ({ summary }) => (
      <div class="tally nowrap">
        {formatTally(summary)}
        <TallyBar tally={summary} />
      </div>
    ),
  },
  {
    head: 'Skills',
    cell: ({ skills }) => (
      <span class="nowrap">
        {skills.length > NAMED_SKILLS
          ? counted(skills.length, 'skill')
          : skills.map(({ name }) => name).join(', ')}
      </span>
    ),
  },
  { head: 'Model', cell: ({ model }) => <span class="nowrap">{model}</span> },
  { head: 'Time', numeric: true, cell: runTime },
  { head: 'Cost', numeric: true, cell: ({ usage }) => formatCost(usage.cost_usd) },
];

function Runs({ runs }: { runs: RunListing[] }): VNode {
  const [picked, setPicked] = useState<string[]>([]);
  const { skill, status } = route.value.params;
  const scoped = runs.filter(({ skills }) => !skill || skills.some(({ name }) => name === skill));
  const found = scoped.filter((run) => !status || run.status === status);
  const [before, after] = picked.toSorted();
  const pick: Column<RunListing> = {
    head: 'Compare',
    cell: ({ id }) => (
      <input
        type="checkbox"
        aria-label={`Compare run ${id}`}
        checked={picked.includes(id)}
        onChange={() =>
          setPicked(picked.includes(id) ? picked.filter((other) => other !== id) : [...picked.slice(-1), id])
        }
      />
    ),
  };
  return (
    <div class="stack eval-table">
      <div class="filters">
        <Select
          param="skill"
          all="All skills"
          values={[...new Set(runs.flatMap(({ skills }) => skills.map(({ name }) => name)))].sort()}
        />
        <Chips
          param="status"
          chips={(['failed', 'error', 'passed'] as const).map((value) => ({
            value,
            label: VERDICTS[value],
            tone: value,
            count: scoped.filter((run) => run.status === value).length,
          }))}
        />
        <button
          type="button"
          class="last"
          disabled={!after}
          onClick={() => navigate(href(['evals', after as string, 'compare'], { before }))}
        >
          {after ? 'Compare the two' : 'Tick two runs to compare'}
        </button>
      </div>
      {found.length > 0 ? (
        <Table label="Eval runs" items={found} columns={[pick, ...COLUMNS]} />
      ) : (
        <Empty title="No run matches">
          <a href={href(['evals'])}>Clear the filters</a>
        </Empty>
      )}
    </div>
  );
}

export function EvalList(): VNode {
  const resource = useResource<{ runs: RunListing[] }>(api`/evals`, SLOW_MS);
  if (!resource.data) return <PendingView title="Eval runs" of={resource} />;
  const { runs } = resource.data;
  return (
    <View
      title="Eval runs"
      note="Newest first, whether they were started here or in a terminal."
      actions={<RunEvals />}
    >
      <Body label="Eval runs">
        {runs.length > 0 ? (
          <Runs runs={runs} />
        ) : (
          <Empty title="No eval has run yet">
            Choose Run all evals, or run <code>edd eval</code> in a terminal.
          </Empty>
        )}
      </Body>
    </View>
  );
}
