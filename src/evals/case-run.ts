import { type EddError, isEddError } from '../core/errors.ts';
import { locatedMessage } from '../core/places.ts';
import type { Recorder, TimelineEvent } from '../core/timeline.ts';
import { addUsage, NO_USAGE, type Usage } from '../core/usage.ts';
import { chargeFor } from '../models/failure.ts';
import type { ModelSource } from '../models/model.ts';
import type { CaseResult } from './results.ts';
import type { CaseContext } from './target.ts';

/** The part of a result that running a case decides. */
export type Verdict = Pick<CaseResult, 'status'> &
  Partial<
    Pick<
      CaseResult,
      'output' | 'selected' | 'checks' | 'reason' | 'hint' | 'trials' | 'baseline' | 'lost_to_budget'
    >
  >;

export interface TrialContext extends CaseContext {
  /** The first model request of this trial that got no answer. */
  unanswered?: EddError;
}

export interface RunScope {
  models: ModelSource;
  signal: AbortSignal;
  /** Gives this run's requests cache keys of their own. */
  round?: string;
  fresh?: boolean;
  /** Collects the versions of the models that answered. */
  versions: Set<string>;
}

/** The cache's name for a trial. */
export function sampleOf({ round }: Pick<RunScope, 'round'>, trial: number): string {
  return `${round ?? ''}${trial}`;
}

/** What the trials of one case add up to. */
export interface CaseRun {
  usage?: Usage;
  timeline?: TimelineEvent[];
  /** An arm that is only compared with, such as a baseline, stays off the timeline. */
  trial(index: number, options?: { unrecorded: boolean }): TrialContext;
}

export function startCase(scope: RunScope): CaseRun {
  const { signal, fresh, versions } = scope;
  const record: Recorder = (step) => {
    run.timeline ??= [];
    run.timeline.push({ ...step, at: Date.now() });
  };
  const run: CaseRun = {
    trial(index, options) {
      const context: TrialContext = {
        signal,
        record: options?.unrecorded ? () => {} : record,
        models(id) {
          const model = scope.models(id);
          return {
            id: model.id,
            async generate(request, call = {}) {
              const sample = [sampleOf(scope, index), call.sample].filter(Boolean).join('/');
              try {
                const reply = await model.generate(request, { signal, ...call, sample, fresh });
                run.usage = addUsage(run.usage ?? NO_USAGE, reply.usage);
                versions.add(reply.modelVersion);
                return reply;
              } catch (error) {
                const charge = chargeFor(error);
                if (charge) run.usage = addUsage(run.usage ?? NO_USAGE, charge);
                if (isEddError(error)) context.unanswered ??= error;
                throw error;
              }
            },
          };
        },
      };
      return context;
    },
  };
  return run;
}

export const OFFLINE_VERDICT: Verdict = {
  status: 'skipped',
  reason: { code: 'OFFLINE', message: 'The case needs a model, and the model is offline.' },
};

/** No verdict could be had. With no model by the user's own choice, that is a skip. */
export function noVerdict(error: Pick<EddError, 'code' | 'message' | 'hint' | 'file' | 'line'>): Verdict {
  const { code, hint } = error;
  if (code === 'OFFLINE') return OFFLINE_VERDICT;
  return {
    status: 'error',
    reason: { code, message: locatedMessage(error), hint },
  };
}

/** A failure that no check of the case decided. */
export function failure(name: string, detail: string): Verdict {
  return { status: 'failed', checks: [{ name, passed: false, score: 0, detail }] };
}
