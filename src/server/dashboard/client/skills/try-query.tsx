import type { VNode } from 'preact';
import type { QueryOutcome } from '../../../../evals/try-query.ts';
import { counted, formatUsage } from '../../../../web/format.ts';
import { Section } from '../../../../web/ui/layout.tsx';
import { href, route, setParams } from '../../../../web/ui/router.ts';
import { Table } from '../../../../web/ui/table.tsx';
import { formatSelected } from '../../../../web/wording.ts';
import { api, request } from '../api.ts';
import { Composer } from '../composer.tsx';
import { useAction } from '../hooks.ts';
import { Busy, Failure } from '../parts.tsx';

function Outcome({ outcome: { selected, trials, usage } }: { outcome: QueryOutcome }): VNode {
  return (
    <div class="stack">
      <div class="callout" data-tone={selected.length > 0 ? 'passed' : 'neutral'} role="status">
        <p>
          <strong>{selected.length > 0 ? 'Fires' : 'No skill fires'}</strong>
          {selected.map((name, index) => (
            <span key={name}>
              {index > 0 ? ', ' : ' '}
              <a href={href(['skills', name])}>{name}</a>
            </span>
          ))}
        </p>
        <p class="muted small">
          By the majority of {counted(trials.length, 'trial')} · {formatUsage(usage)}
        </p>
      </div>
      <Table
        label="Trials"
        items={trials}
        columns={[
          { head: 'Trial', cell: (trial) => trials.indexOf(trial) + 1 },
          { head: 'Chose', cell: (trial) => <span class="nowrap">{formatSelected(trial.selected)}</span> },
          {
            head: 'Reply',
            cell: ({ calls, text }) => (
              <pre>
                {calls.map(({ name, args }) => `${name}(${JSON.stringify(args)})`).join('\n') || text}
              </pre>
            ),
          },
        ]}
      />
    </div>
  );
}

export function TryQuery(): VNode {
  const { query = '', among = '' } = route.value.params;
  const ask = useAction(async (signal): Promise<QueryOutcome> => {
    const body = { query, mounted: among === 'mounted' };
    return (await request(api`/query`, { method: 'POST', body, signal })).json();
  });
  return (
    <div class="stack readable">
      <Section
        title="Which skill fires?"
        note="The model sees the query and the catalogue, as in a trigger case. No skill is run."
      >
        <Composer
          label="Query"
          placeholder="What a user might ask"
          button="Try"
          text={query}
          onText={(text) => setParams({ query: text })}
          busy={ask.busy}
          onSend={() => ask.start()}
        >
          <select
            aria-label="Catalogue"
            value={among}
            onChange={(event) => setParams({ among: event.currentTarget.value })}
          >
            <option value="">All skills</option>
            <option value="mounted">Mounted only</option>
          </select>
        </Composer>
      </Section>
      {ask.busy && <Busy>Asking the model</Busy>}
      <Failure of={ask.failure} />
      {ask.data && <Outcome outcome={ask.data} />}
    </div>
  );
}
