// The eval or promotion that a page started. It belongs to the server, so it outlives the page.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { EddError, isEddError } from '../../core/errors.ts';
import { truncate } from '../../core/text.ts';
import { addUsage, NO_USAGE } from '../../core/usage.ts';
import type { Reporter } from '../../evals/results.ts';
import { tally } from '../../evals/verdict.ts';
import { OFFLINE } from '../../models/ids.ts';
import type { SkillsState } from '../../skills/state.ts';
import { caseReason } from '../../web/wording.ts';
import { errorBody } from '../failure.ts';
import { shownProblem } from './problems.ts';
import type { Job } from './wire.ts';

const SHOWN_FAULTS = 3;
const REASON_LENGTH = 200;

export const JobRequest = z.discriminatedUnion('action', [
  z.strictObject({ action: z.literal('eval'), skill: z.string().optional() }),
  z.strictObject({
    action: z.literal('promote'),
    skill: z.string(),
    tier: z.int().min(1).max(3).optional(),
    yes: z.boolean().optional(),
    offline: z.boolean().optional(),
  }),
]);
export type JobRequest = z.output<typeof JobRequest>;

export interface Jobs {
  /** Its fields change while it runs. */
  latest(): Job | null;
  /** One runs at a time, because each has a budget of its own. */
  start(state: SkillsState, wanted: JobRequest): Job;
  /** Resolves once nothing is running. */
  cancel(): Promise<void>;
}

function progressOf(job: Job): Reporter {
  let summary = tally([]);
  return {
    onStart({ id, planned }): void {
      summary = tally([]);
      Object.assign(job, { run_id: id, planned, summary, faults: [] });
    },
    onCase(result): void {
      const { skill, evalset, id, status, usage } = result;
      for (const [key, count] of Object.entries(tally([result])))
        summary[key as keyof typeof summary] += count;
      if (usage) job.usage = addUsage(job.usage, usage);
      if ((status === 'failed' || status === 'error') && job.faults.length < SHOWN_FAULTS)
        job.faults.push({ skill, evalset, id, status, reason: truncate(caseReason(result), REASON_LENGTH) });
    },
    onNotice(message): void {
      job.notice = message;
    },
  };
}

async function perform(
  state: SkillsState,
  wanted: JobRequest,
  job: Job,
  signal: AbortSignal,
): Promise<Partial<Job>> {
  const progress = progressOf(job);
  const options = { reporters: [progress], onNotice: progress.onNotice, signal };
  if (wanted.action === 'eval') {
    const { evaluate } = await import('../../evals/evaluate.ts');
    const { status, usage, interrupted, problems } = await evaluate(state, {
      ...options,
      targets: job.skill ? [job.skill] : [],
    });
    const problem = problems.find(({ severity }) => severity === 'error');
    return { status: interrupted ? 'cancelled' : status, usage, error: problem && shownProblem(problem) };
  }
  const { promote } = await import('../../promotion/promote.ts');
  const { skill, tier, yes, offline } = wanted;
  const model = offline ? { model: OFFLINE, rerunFlags: ['--model', OFFLINE] } : {};
  const { status, usage, skills } = await promote(skill, { ...options, ...model, state, tier, yes });
  return { status, usage, promotion: skills[0] };
}

/** `onBug` hears of errors that are edd's own, whose details a page does not get. */
export function createJobs(onBug: (error: unknown) => void): Jobs {
  let current: { job: Job; stop: AbortController; ended: Promise<unknown> } | undefined;
  return {
    latest: () => current?.job ?? null,
    start(state, wanted) {
      if (current?.job.status === 'running') {
        throw new EddError('JOB_RUNNING', 'An eval or a promotion is already running.', {
          hint: 'Wait for it, or cancel it.',
        });
      }
      const job: Job = {
        id: randomUUID(),
        action: wanted.action,
        skill: wanted.skill === undefined ? undefined : state.get(wanted.skill).name,
        status: 'running',
        planned: 0,
        summary: tally([]),
        usage: NO_USAGE,
        faults: [],
      };
      const stop = new AbortController();
      const ended = perform(state, wanted, job, stop.signal)
        .catch((error: unknown): Partial<Job> => {
          if (stop.signal.aborted) return { status: 'cancelled' };
          if (!isEddError(error)) onBug(error);
          return { status: 'error', ...errorBody(error) };
        })
        .then((outcome) => Object.assign(job, outcome));
      current = { job, stop, ended };
      return job;
    },
    async cancel() {
      current?.stop.abort();
      await current?.ended;
    },
  };
}
