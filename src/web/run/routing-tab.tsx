import type { VNode } from 'preact';
import type { Routing } from '../../evals/results.ts';
import { counted, formatCount } from '../format.ts';
import { type Matrix, type MatrixRow, matrixRows, takers, toMatrix } from '../matrix.ts';
import { RateMeter } from '../ui/badge.tsx';
import { Scroller, Section } from '../ui/layout.tsx';
import { hrefHere } from '../ui/router.ts';
import { Table } from '../ui/table.tsx';
import { NO_SKILL } from '../wording.ts';

const MAX_COLUMNS = 31;

const queriesHref = (owner: string, selected: string | null): string =>
  hrefHere({ skill: owner, chose: selected ?? NO_SKILL });

function Cell({
  row: { owner, counts, total },
  selected,
}: {
  row: MatrixRow;
  selected: string | null;
}): VNode {
  const count = counts.get(selected);
  if (!count) return <td class={selected === owner ? 'diagonal' : undefined} />;
  const label = `${counted(count, 'query', 'queries')} for ${owner} went to ${selected ?? 'no skill'}`;
  return (
    <td>
      <a
        href={queriesHref(owner, selected)}
        data-tone={selected === owner ? 'passed' : 'failed'}
        style={{ '--share': count / total }}
        aria-label={label}
        title={label}
      >
        {formatCount(count)}
      </a>
    </td>
  );
}

function Grid({ matrix: { rows, columns } }: { matrix: Matrix }): VNode {
  return (
    <Scroller class="card matrix" label="Routing matrix">
      <table>
        <thead>
          <tr>
            <th scope="col" class="corner">
              {'went to →\nQueries for ↓'}
            </th>
            {columns.map((name) => (
              <th key={name} scope="col" title={name ?? undefined}>
                <span>{name ?? NO_SKILL}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.owner}>
              <th scope="row">{row.owner}</th>
              {columns.map((name) => (
                <Cell key={name} row={row} selected={name} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

function Losses({ rows }: { rows: MatrixRow[] }): VNode {
  return (
    <Table
      label="Queries kept and lost"
      items={rows}
      columns={[
        { head: 'Queries for', cell: ({ owner }) => <strong>{owner}</strong> },
        {
          head: 'Kept',
          numeric: true,
          cell: ({ owner, counts }) => (
            <a href={queriesHref(owner, owner)}>{formatCount(counts.get(owner) ?? 0)}</a>
          ),
        },
        {
          head: 'Lost to',
          cell: (row) => (
            <div class="chips">
              {takers(row).map(([name, count]) => (
                <a key={name} class="badge" data-tone="failed" href={queriesHref(row.owner, name)}>
                  {name ?? NO_SKILL} × {formatCount(count)}
                </a>
              ))}
            </div>
          ),
        },
      ]}
    />
  );
}

export function RoutingTab({ routing }: { routing: Routing }): VNode {
  const rows = matrixRows(routing);
  const matrix = toMatrix(rows, MAX_COLUMNS);
  return (
    <Scroller class="page routing" label="Routing">
      {rows.length > 0 && (
        <Section
          title="Who took whose queries"
          note="Each skill's queries, by what the model chose. A count opens them."
        >
          {matrix ? <Grid matrix={matrix} /> : <Losses rows={rows} />}
        </Section>
      )}
      <Section title="By script" note="Trigger accuracy by the writing system of the query.">
        <Table
          label="Accuracy by script"
          items={routing.scripts}
          columns={[
            { head: 'Script', cell: ({ script }) => <strong>{script}</strong> },
            { head: 'Accuracy', cell: (rate) => <RateMeter rate={rate} /> },
          ]}
        />
      </Section>
    </Scroller>
  );
}
