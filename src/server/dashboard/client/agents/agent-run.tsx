import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Harvest } from '../../../../authoring/harvest.ts';
import { addUsage, NO_USAGE } from '../../../../core/usage.ts';
import type { RunDetail } from '../../../../runtime/wire.ts';
import { formatCost, formatCount, formatDuration, formatMoment } from '../../../../web/format.ts';
import { Timeline } from '../../../../web/timeline.tsx';
import { Callout, Stats } from '../../../../web/ui/layout.tsx';
import { href } from '../../../../web/ui/router.ts';
import { Command } from '../../../../web/ui/text.tsx';
import { api, change } from '../api.ts';
import { useAction, useResource } from '../hooks.ts';
import { Body, Busy, type Crumb, Failure, PendingView, Tiles, View } from '../parts.tsx';
import { ALL_AGENTS } from './agent-view.tsx';
import { shortId } from './runs.tsx';
import { isUnderWay, RunBadge } from './status.tsx';

const FOLLOW_MS = 300;

function Harvested({
  outcome: {
    added,
    skipped: [unfit],
    file,
    command,
  },
}: {
  outcome: Harvest;
}): VNode {
  return (
    <div class="stack" role="status">
      {unfit ? (
        <Callout tone="error" title="This run cannot be made a case">
          {unfit.reason}
        </Callout>
      ) : (
        <>
          <Callout
            tone={added.length > 0 ? 'passed' : 'neutral'}
            title={added.length > 0 ? `Added to ${file}` : `${file} already has this case`}
          >
            A new case is marked for review, and does not pass until you have checked what it expects.
          </Callout>
          <Command text={command} />
        </>
      )}
    </div>
  );
}

export function AgentRun({ agent, id }: { agent: string; id: string }): VNode {
  const [ended, setEnded] = useState(false);
  const resource = useResource<RunDetail>(api`/agents/${agent}/runs/${id}`, ended ? undefined : FOLLOW_MS);
  const run = resource.data;
  const underWay = isUnderWay(run?.status);
  useEffect(() => setEnded(!!(run ?? resource.failure) && !underWay), [resource]);
  const cancel = useAction(() => change('POST', api`/agents/${agent}/runs/${id}/cancel`));
  const harvest = useAction(() => change<Harvest>('POST', api`/agents/${agent}/runs/${id}/harvest`));
  const title = `Run ${shortId(id)}`;
  const crumbs: Crumb[] = [
    ALL_AGENTS,
    [agent, href(['agents', agent])],
    ['Runs', href(['agents', agent, 'runs'])],
  ];
  if (!run) return <PendingView title={title} crumbs={crumbs} of={resource} />;

  const { status, started_at, ended_at, duration_ms } = run;
  // A run's totals are stored when it ends.
  const usage = underWay
    ? run.timeline.flatMap((step) => (step.type === 'llm_call' ? step.usage : [])).reduce(addUsage, NO_USAGE)
    : run.usage;
  const actions = (
    <>
      <a class="button" href={href(['sessions', agent, run.session_id])}>
        Open its session
      </a>
      {underWay ? (
        <button type="button" class="danger" aria-busy={cancel.busy} onClick={() => cancel.start()}>
          Cancel run
        </button>
      ) : (
        <button type="button" class="primary" aria-busy={harvest.busy} onClick={() => harvest.start()}>
          Make an eval case
        </button>
      )}
    </>
  );
  return (
    <View title={title} crumbs={crumbs} badges={<RunBadge status={status} />} actions={actions}>
      <Body label="Run">
        <Failure of={cancel.failure ?? harvest.failure} />
        {harvest.data && <Harvested outcome={harvest.data} />}
        <Stats
          values={{
            'Run ID': <code>{id}</code>,
            Started: started_at && formatMoment(started_at),
            Completed: ended_at && formatMoment(ended_at),
            Duration: duration_ms !== null && formatDuration(duration_ms),
            Attempt: run.attempt > 1 && run.attempt,
          }}
        />
        <Failure of={run.error} tone={status === 'cancelled' ? 'neutral' : 'failed'} />
        <Tiles
          values={{
            'Input Tokens': formatCount(usage.input_tokens),
            'Output Tokens': formatCount(usage.output_tokens),
            'Cached Tokens': formatCount(usage.cached_tokens),
            Cost: formatCost(usage.cost_usd),
          }}
        />
        {run.timeline.length > 0 && <Timeline events={run.timeline} />}
        {underWay && <Busy>{status === 'queued' ? 'Waiting for its turn' : 'Running'}</Busy>}
        {run.truncated && (
          <Callout
            tone="neutral"
            title="The timeline is too long to show whole. Its session has every event."
          />
        )}
      </Body>
    </View>
  );
}
