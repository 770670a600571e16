import type { Listing } from '../../agents/catalogue.ts';
import { EddError } from '../../core/errors.ts';
import { sampleOf } from '../../evals/case-run.ts';
import type { Evaluator } from '../../evals/evaluator.ts';
import { planOf } from '../../evals/plan.ts';
import type { CaseResult } from '../../evals/results.ts';
import { type RunOptions, runPlan } from '../../evals/run.ts';
import { createRouter } from '../../evals/trigger-case.ts';
import type { Query } from './queries.ts';

/** How the model routed each query. One that got no verdict is absent, so nothing can count it as wrong. */
export type Answers = Map<Query, CaseResult>;

/** Puts queries to the model under one catalogue after another. */
export interface Bench {
  route(queries: readonly Query[], catalogue: readonly Listing[], round?: string): Promise<Answers>;
  /** The queries whose first trial among this catalogue has been paid for already. */
  cached(queries: readonly Query[], catalogue: readonly Listing[]): Query[];
  /** Every result so far that has no verdict. */
  unanswered: CaseResult[];
}

export function createBench(evaluator: Evaluator, options: Pick<RunOptions, 'trials' | 'signal'>): Bench {
  const { trials, signal } = options;
  const unanswered: CaseResult[] = [];
  return {
    unanswered,
    cached(queries, catalogue) {
      const { request } = createRouter(catalogue);
      return queries.filter(({ text }) =>
        evaluator.models.isCached(request(text), { sample: sampleOf({}, 0) }),
      );
    },
    async route(queries, catalogue, round) {
      const answers: Answers = new Map();
      if (queries.length === 0) return answers;
      const plan = planOf(
        queries.map(({ planned }) => planned),
        catalogue,
      );
      const { cases } = await runPlan(plan, evaluator, { trials, signal, catalogue, round });
      signal?.throwIfAborted();
      cases.forEach((result, index) => {
        if (result.selected) answers.set(queries[index] as Query, result);
        else unanswered.push(result);
      });
      const stopped = answers.size < queries.length && evaluator.models.stopped();
      if (stopped) throw stopped;
      return answers;
    },
  };
}

/** Why a query got no verdict. */
export function noVerdictError({ reason }: CaseResult, preface = ''): EddError {
  const message = `${preface}${reason?.message ?? ''}`;
  return new EddError(reason?.code ?? 'NO_VERDICT', message, { hint: reason?.hint, incomplete: true });
}

export function describedAs(catalogue: readonly Listing[], name: string, description: string): Listing[] {
  return catalogue.map((listing) => (listing.name === name ? { ...listing, description } : listing));
}
