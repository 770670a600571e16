import type { ComponentChildren, VNode } from 'preact';
import type { Comparison } from '../../../../evals/compare.ts';
import type { ShownRun } from '../../../../web/page-data.ts';
import { CompareView } from '../../../../web/run/compare-view.tsx';
import { RunView } from '../../../../web/run/run-view.tsx';
import { href, route } from '../../../../web/ui/router.ts';
import { api } from '../api.ts';
import { LIVE_MS, useResource } from '../hooks.ts';
import { runningEvalId } from '../job.tsx';
import { type Crumb, Crumbs, PendingView, useTitle } from '../parts.tsx';

const ALL_RUNS: Crumb = ['Eval runs', href(['evals'])];

/** The way back, above a view of the HTML report. */
function Trail({
  title,
  crumbs,
  children,
}: {
  title: string;
  crumbs: Crumb[];
  children: ComponentChildren;
}): VNode {
  useTitle(title);
  return (
    <div class="trail">
      <Crumbs crumbs={crumbs} />
      {children}
    </div>
  );
}

export function EvalRun({ id }: { id: string }): VNode {
  const running = runningEvalId.value === id;
  const resource = useResource<ShownRun>(api`/evals/${id}`, running ? LIVE_MS : undefined);
  if (!resource.data) return <PendingView title="Eval run" crumbs={[ALL_RUNS]} of={resource} />;
  return (
    <>
      <Trail title="Eval run" crumbs={[ALL_RUNS]}>
        <a href={href(['evals', id, 'compare'])}>Compare with the run before</a>
      </Trail>
      <RunView run={resource.data} running={running} />
    </>
  );
}

export function EvalComparison({ id }: { id: string }): VNode {
  const { before } = route.value.params;
  const resource = useResource<Comparison>(api`/evals/${id}/comparison?before=${before ?? ''}`);
  if (!resource.data) return <PendingView title="Comparison" crumbs={[ALL_RUNS]} of={resource} />;
  return (
    <>
      <Trail title="Comparison" crumbs={[ALL_RUNS]}>
        <span class="inline">
          <a href={href(['evals', resource.data.before.id])}>Earlier run</a>
          <a href={href(['evals', id])}>Later run</a>
        </span>
      </Trail>
      <CompareView comparison={resource.data} />
    </>
  );
}
