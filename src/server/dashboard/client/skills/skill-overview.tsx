import type { VNode } from 'preact';
import {
  formatCost,
  formatCount,
  formatMoment,
  formatPercent,
  formatTally,
  formatTime,
} from '../../../../web/format.ts';
import { StatusIcon } from '../../../../web/ui/badge.tsx';
import { Chart } from '../../../../web/ui/chart.tsx';
import { Callout, Empty, Section, Stats } from '../../../../web/ui/layout.tsx';
import { href } from '../../../../web/ui/router.ts';
import { Table } from '../../../../web/ui/table.tsx';
import type { SkillPage } from '../../wire.ts';
import { Links, Problems } from '../parts.tsx';
import { formatPassRate, passRatePoints, standingOf, TIERS } from './standing.tsx';

const CHARTED_RUNS = 60;
const FIGURES = {
  unit_accuracy: 'Unit accuracy',
  recall: 'Recall',
  specificity: 'Specificity',
  mutation_score: 'Mutation score',
};

type Props = { skill: SkillPage };

function Standing({ skill }: Props): VNode {
  const { evidence, agents, kind, path } = skill;
  const { label, tone, why } = standingOf(skill);
  const figures = Object.entries(FIGURES).map(([key, name]) => {
    const share = evidence?.figures[key];
    return [name, share !== undefined && formatPercent(share)];
  });
  return (
    <Section title="Standing">
      <div class="card padded form">
        <Callout tone={tone} title={label}>
          {why}
        </Callout>
        {figures.some(([, share]) => share) && <Stats values={Object.fromEntries(figures)} />}
        <Stats
          values={{
            Earned: evidence && formatTime(evidence.promoted_at),
            Model: evidence?.model,
            Kind: kind,
            Folder: path,
            'Used by': agents.length > 0 && <Links section="agents" names={agents} />,
          }}
        />
      </div>
    </Section>
  );
}

function NextTier({ skill: { next, tier } }: Props): VNode {
  if (!next) {
    return (
      <Section title="Next tier">
        <div class="card">
          <Empty title="It is at the top tier" />
        </div>
      </Section>
    );
  }
  const [checkedNow, ...first] = TIERS[0]?.gates ?? [];
  const gates =
    next.tier === 1
      ? first
      : [...(TIERS[next.tier - 1]?.gates ?? []), 'It still passes the gates of the tiers below'];
  return (
    <Section title={next.tier === tier ? `To earn tier ${tier} again` : `What tier ${next.tier} needs`}>
      <ul class="card padded stack">
        {next.unmet.length === 0 && (
          <li class="check-head">
            <StatusIcon status="passed" />
            <div>{checkedNow}</div>
          </li>
        )}
        {next.unmet.map(({ message, hint }) => (
          <li key={message} class="check-head">
            <StatusIcon status="failed" />
            <div>
              {message}
              {hint && <p class="label">{hint}</p>}
            </div>
          </li>
        ))}
        <li class="label">Tested when you promote it:</li>
        {gates.map((gate) => (
          <li key={gate} class="check-head">
            <span class="status-icon absent" />
            <div>{gate}</div>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function History({ skill: { name, runs } }: Props): VNode {
  const charted = runs.slice(0, CHARTED_RUNS);
  const [last, first] = [charted[0], charted.at(-1)];
  if (!last || !first) {
    return (
      <div class="card">
        <Empty title="It has not been evaluated yet">
          Run evals, and its pass rate and cost are charted here.
        </Empty>
      </div>
    );
  }
  const span: [string, string] = [formatTime(first.started_at), formatTime(last.started_at)];
  const costs = charted.toReversed().map(({ id, started_at, usage }) => ({
    value: usage.cost_usd,
    tone: 'accent' as const,
    label: `${formatTime(started_at)}: ${formatCost(usage.cost_usd)}`,
    href: href(['evals', id], { skill: name }),
  }));
  return (
    <div class="columns wide">
      <Chart
        title="Pass rate"
        latest={formatPassRate(last.summary)}
        points={passRatePoints(name, charted)}
        max={1}
        format={formatPercent}
        span={span}
      />
      <Chart
        title="Cost"
        latest={formatCost(last.usage.cost_usd)}
        points={costs}
        max={Math.max(...costs.map(({ value }) => value ?? 0))}
        format={formatCost}
        span={span}
      />
    </div>
  );
}

export function SkillOverviewTab({ skill }: Props): VNode {
  return (
    <>
      <Problems problems={skill.warnings} />
      <div class="columns wide">
        <Standing skill={skill} />
        <NextTier skill={skill} />
      </div>
      <Section title="Over time">
        <History skill={skill} />
      </Section>
      {skill.evalsets.length > 0 && (
        <Section title="Evalsets">
          <Table
            label="Evalsets"
            items={skill.evalsets}
            columns={[
              { head: 'File', cell: ({ file }) => <code>{file}</code> },
              { head: 'Kind', cell: ({ kind }) => kind },
              { head: 'Cases', numeric: true, cell: ({ cases }) => formatCount(cases) },
            ]}
          />
        </Section>
      )}
    </>
  );
}

export function SkillRunsTab({ skill: { name, runs } }: Props): VNode {
  if (runs.length === 0)
    return <Empty title="It has not been evaluated yet">Run evals to start its history.</Empty>;
  return (
    <Table
      label="Runs"
      items={runs}
      columns={[
        {
          head: 'Started',
          cell: ({ id, started_at }) => (
            <a class="nowrap" href={href(['evals', id], { skill: name })}>
              {formatMoment(started_at)}
            </a>
          ),
        },
        { head: 'Cases', cell: ({ summary }) => <span class="nowrap">{formatTally(summary)}</span> },
        { head: 'Model', cell: ({ model }) => <span class="nowrap">{model}</span> },
        { head: 'Pass rate', numeric: true, cell: ({ summary }) => formatPassRate(summary) },
        { head: 'Cost', numeric: true, cell: ({ usage }) => formatCost(usage.cost_usd) },
      ]}
    />
  );
}
