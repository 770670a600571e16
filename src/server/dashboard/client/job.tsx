// The eval or promotion under way. It runs in the server, so every tab shows it and a reload finds it again.
import { computed, signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { counted, formatCost, formatCount, formatTally, tallyParts, usedModel } from '../../../web/format.ts';
import { caseParam } from '../../../web/run/case-filter.ts';
import { StatusIcon } from '../../../web/ui/badge.tsx';
import { href } from '../../../web/ui/router.ts';
import { caseTitle } from '../../../web/wording.ts';
import type { JobRequest } from '../jobs.ts';
import type { Job } from '../wire.ts';
import { api, change, revision, stream } from './api.ts';
import { useAction } from './hooks.ts';
import { Failure, Problems } from './parts.tsx';

const DISMISSED = 'edd-dismissed-job';

const shown = signal<Job | undefined>(undefined);
const dismissed = signal(sessionStorage.getItem(DISMISSED));

export const jobIsRunning = computed(() => shown.value?.status === 'running');
export const runningEvalId = computed(() => (jobIsRunning.value ? shown.value?.run_id : undefined));

export async function startJob(wanted: JobRequest): Promise<void> {
  shown.value = await change<Job>('POST', api`/job`, wanted);
}

export function RunEvals({ skill }: { skill?: string }): VNode {
  const run = useAction(() => startJob({ action: 'eval', skill }));
  return (
    <>
      <Failure of={run.failure} />
      <button type="button" class="primary" disabled={jobIsRunning.value} onClick={() => run.start()}>
        {skill ? 'Run evals' : 'Run all evals'}
      </button>
    </>
  );
}

function headline({ action, skill = 'all skills', status, promotion }: Job): string {
  if (status === 'running') return `${action === 'eval' ? 'Evaluating' : 'Promoting'} ${skill}`;
  if (status === 'cancelled')
    return `The ${action === 'eval' ? 'eval' : 'promotion'} of ${skill} was cancelled`;
  if (action === 'eval') return `The eval of ${skill} ${status === 'error' ? 'is incomplete' : status}`;
  if (status !== 'passed' || !promotion) return `${skill} was not promoted`;
  return `${skill} is mounted at tier ${promotion.tier}${promotion.provisional ? ', provisionally' : ''}`;
}

function figures({ status, action, planned, summary, usage }: Job): string {
  const gating = action === 'promote' && summary.total === planned;
  const progress = gating
    ? 'checking the other gates'
    : `${formatCount(summary.total)} of ${counted(planned, 'case')}`;
  const parts = [
    status === 'running' && planned > 0 && progress,
    summary.total > 0 && formatTally(summary),
    usedModel(usage) && formatCost(usage.cost_usd),
  ];
  return parts.filter(Boolean).join(' · ');
}

function Progress({ job: { planned, summary } }: { job: Job }): VNode {
  return (
    <div
      class="tally-bar progress"
      role="progressbar"
      aria-label="Cases done"
      aria-valuemax={planned}
      aria-valuenow={summary.total}
    >
      {tallyParts(summary).map(({ status, count }) => (
        <span key={status} data-tone={status} style={{ flexGrow: count }} />
      ))}
      {summary.total < Math.max(1, planned) && (
        <span class="rest" style={{ flexGrow: Math.max(1, planned - summary.total) }} />
      )}
    </div>
  );
}

/** `latest` is the job as the server last listed it. While one runs, its stream is newer than that. */
export function JobPanel({
  latest,
  showsOutcome,
}: {
  latest?: Job | null;
  showsOutcome: boolean;
}): VNode | null {
  useEffect(() => {
    if (latest?.status !== 'running' || latest.id !== shown.value?.id) shown.value = latest ?? undefined;
  }, [latest]);
  const job = shown.value;
  const running = job?.status === 'running';
  useEffect(() => {
    if (!running) return;
    const left = new AbortController();
    // If the stream breaks, the next listing brings the outcome.
    stream<Job>(api`/job/events`, { signal: left.signal }, (update) => {
      if (update.status !== 'running' || update.run_id !== shown.value?.run_id) revision.value++;
      shown.value = update;
    }).catch(() => {});
    return () => left.abort();
  }, [job?.id, running]);
  const cancel = useAction(() => change('DELETE', api`/job`));
  if (!job || dismissed.value === job.id || !(running || showsOutcome)) return null;

  const { id, status, run_id, promotion } = job;
  function dismiss(): void {
    sessionStorage.setItem(DISMISSED, id);
    dismissed.value = id;
  }
  return (
    <section class="job stack" aria-label="Latest job">
      <div class="job-head">
        {status === 'running' ? (
          <span class="spinner" />
        ) : (
          <StatusIcon status={status === 'cancelled' ? 'skipped' : status} />
        )}
        <p>
          <strong role="status">{headline(job)}</strong> <span class="muted">{figures(job)}</span>
        </p>
        {run_id && (
          <a href={href(['evals', run_id])} onClick={running ? undefined : dismiss}>
            Open the run
          </a>
        )}
        <button type="button" onClick={running ? () => cancel.start() : dismiss}>
          {running ? 'Cancel' : 'Dismiss'}
        </button>
      </div>
      {running && <Progress job={job} />}
      {running && job.notice && <p class="muted">{job.notice}</p>}
      {run_id && job.faults.length > 0 && (
        <ul class="job-faults">
          {job.faults.map((fault) => (
            <li key={caseParam(fault)}>
              <StatusIcon status={fault.status} />
              <a
                href={href(['evals', run_id], { case: caseParam(fault), open: '1' })}
                onClick={running ? undefined : dismiss}
              >
                {caseTitle(fault)}
              </a>
              <span class="muted">{fault.reason}</span>
            </li>
          ))}
        </ul>
      )}
      <Problems problems={promotion?.reasons ?? []} />
      {promotion?.status === 'promoted' && (
        <p class="muted">Running agents keep the code that they started with until you restart them.</p>
      )}
      <Failure of={job.error ?? cancel.failure} />
    </section>
  );
}
