import type { VNode } from 'preact';
import { counted, formatCost, formatCount, formatTime, usedModel } from '../format.ts';
import type { ShownRun } from '../page-data.ts';
import { TallyBar } from '../ui/badge.tsx';
import { Stats, Tabs, Verdict } from '../ui/layout.tsx';
import { hrefHere, route } from '../ui/router.ts';
import { runTime, VERDICTS, verdictReason } from '../wording.ts';
import { CasesTab } from './cases-tab.tsx';
import { RoutingTab } from './routing-tab.tsx';
import { SummaryTab } from './summary-tab.tsx';

/** A whole eval run. It fills its parent, and keeps its state in the parameters of whatever path it is shown at. */
export function RunView({ run, running }: { run: ShownRun; running?: boolean }): VNode {
  const { usage, routing, shard, problems } = run;
  const tabs = [
    { label: 'Cases', count: run.summary.total, view: <CasesTab run={run} /> },
    { name: 'summary', label: 'Summary', view: <SummaryTab run={run} /> },
    ...(routing ? [{ name: 'routing', label: 'Routing', view: <RoutingTab routing={routing} /> }] : []),
  ];
  const current = tabs.find(({ name }) => name === route.value.params.tab) ?? tabs[0];
  const aside = problems.length > 0 ? ` The summary lists ${counted(problems.length, 'problem')}.` : '';
  const verdict = running
    ? {
        title: 'Running',
        reasons: [`${formatCount(run.summary.total)} of ${counted(run.planned, 'case')} so far.`],
      }
    : { status: run.status, title: VERDICTS[run.status], reasons: [verdictReason(run) + aside] };
  return (
    <div class="view">
      <Verdict {...verdict}>
        <Stats
          values={{
            Model: run.model,
            Shard: shard && `${shard.index} of ${shard.count}`,
            Started: (
              <time dateTime={run.started_at} title={`Run ${run.id}`}>
                {formatTime(run.started_at)}
              </time>
            ),
            Time: !running && runTime(run),
            Requests: usedModel(usage) && formatCount(usage.requests),
            Cached: usage.cached > 0 && formatCount(usage.cached),
            Tokens: usedModel(usage) && formatCount(usage.input_tokens + usage.output_tokens),
            Cost: usedModel(usage) && formatCost(usage.cost_usd),
          }}
        />
      </Verdict>
      <TallyBar tally={run.summary} />
      <Tabs
        label="Run"
        tabs={tabs.map((tab) => ({ ...tab, href: hrefHere({ tab: tab.name }), current: tab === current }))}
      />
      {current?.view}
    </div>
  );
}
