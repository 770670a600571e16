import { setMaxListeners } from 'node:events';
import { cutToBudget } from '../agents/listing-budget.ts';
import { groupBy } from '../core/collections.ts';
import { mapConcurrently } from '../core/concurrency.ts';
import type { Problem } from '../core/errors.ts';
import { redact } from '../core/secrets.ts';
import { truncate } from '../core/text.ts';
import { usageSince } from '../core/usage.ts';
import type { Case } from '../evalsets/case.ts';
import { type CaseRun, noVerdict, startCase, type Verdict } from './case-run.ts';
import { capWarning } from './estimate.ts';
import type { Evaluator } from './evaluator.ts';
import { newRunId } from './journal.ts';
import { findObstacles } from './obstacles.ts';
import {
  inputOf,
  type Plan,
  type PlannedCase,
  plannedEvalsets,
  requireRunnable,
  shardCases,
} from './plan.ts';
import type { CaseResult, Reporter, RunHeader, RunReport } from './results.ts';
import { type CaseRunner, createCaseRunner } from './run-case.ts';
import type { RunSettings } from './run-settings.ts';
import { summarize } from './summary.ts';

export interface RunOptions extends RunSettings {
  reporters?: readonly Reporter[];
  /** Ends the run early. The report then holds the cases that had finished. */
  signal?: AbortSignal;
  /** `index` counts from 1. */
  shard?: { index: number; count: number };
  rerunFlags?: string[];
}

/** Cases under way at once. The host and the models hold them to what the machine and the service allow. */
const CASES_IN_FLIGHT: Record<Case['type'], number> = {
  direct: 256,
  trigger: 256,
  conversation: 128,
  script: 8,
};

/** Checks see all of a text. A result keeps this much of it. */
const MAX_STORED_TEXT = 100_000;

function stored(text: string): string {
  // Copied, because a slice would keep the whole text in memory.
  return text.length <= MAX_STORED_TEXT
    ? text
    : Buffer.from(truncate(redact(text), MAX_STORED_TEXT)).toString();
}

const OCCASIONAL = ['reason', 'hint', 'trials', 'baseline', 'lost_to_budget'] as const;

function resultOf(
  { skill, evalset, kind, testCase }: PlannedCase,
  verdict: Verdict,
  run: CaseRun,
  start: number,
): CaseResult {
  const { status, output, selected = null, checks = [] } = verdict;
  const result: CaseResult = {
    skill,
    evalset,
    id: testCase.id,
    kind,
    status,
    input: stored(inputOf(testCase)),
    output: typeof output === 'string' ? stored(output) : null,
    selected,
    checks,
    duration_ms: Math.round(performance.now() - start),
  };
  if (testCase.type === 'trigger') result.should_trigger = testCase.shouldTrigger;
  if (run.usage) result.usage = run.usage;
  if (run.timeline) result.timeline = run.timeline;
  for (const key of OCCASIONAL)
    if (verdict[key] !== undefined) Object.assign(result, { [key]: verdict[key] });
  return result;
}

async function listingOf(caseRunner: CaseRunner, budget: number): Promise<RunHeader['listing']> {
  const whole = await caseRunner.catalogue();
  const cut = cutToBudget(whole, budget).filter(
    ({ description }, index) => description !== whole[index]?.description,
  );
  return { budget, cut: cut.map(({ name }) => name) };
}

/** A reporter that cannot write, as on a full disk, must not keep the others from showing the results. */
async function deliver(report: RunReport, reporters: readonly Reporter[]): Promise<void> {
  const failures: unknown[] = [];
  for (const reporter of reporters) {
    try {
      await reporter.onEnd?.(report);
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}

/** Runs a plan's cases, concurrently, and judges its evalsets. */
export async function runPlan(
  plan: Plan,
  evaluator: Evaluator,
  options: RunOptions = {},
): Promise<RunReport> {
  requireRunnable(plan);
  const started = performance.now();
  const { models } = evaluator;
  const { reporters = [], round, fresh, listingBudget } = options;
  const { cases, shard } = options.shard
    ? shardCases(plan.cases, options.shard)
    : { ...plan, shard: undefined };
  const obstacles = findObstacles(plan, Boolean(options.target));
  const caseRunner = createCaseRunner(plan, evaluator, options);
  const usedBefore = models.usage();

  // Also aborted when the run itself fails, so that nothing goes on spending.
  const failed = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, failed.signal]) : failed.signal;
  setMaxListeners(0, signal);
  const scope = { models: models.get, signal, round, fresh, versions: new Set<string>() };

  const header: RunHeader = {
    version: 1,
    id: newRunId(),
    started_at: new Date().toISOString(),
    model: options.target?.model ?? models.id,
    planned: cases.length,
    evalsets: plannedEvalsets(plan.cases),
    shard,
    changed_since: plan.changedSince,
    listing: listingBudget ? await listingOf(caseRunner, listingBudget) : undefined,
    rerun_flags: options.rerunFlags ?? [],
    problems: [...plan.problems, ...new Set<Problem>(obstacles.values())],
  };
  for (const reporter of reporters) reporter.onStart?.(header);
  const warning = reporters.length > 0 && (await capWarning(cases, caseRunner.catalogue, evaluator, options));
  if (warning) for (const reporter of reporters) reporter.onNotice?.(warning);

  const results = new Map<PlannedCase, CaseResult>();
  async function runCase(planned: PlannedCase): Promise<void> {
    signal.throwIfAborted();
    const start = performance.now();
    const run = startCase(scope);
    const obstacle = obstacles.get(planned);
    const verdict = obstacle ? noVerdict(obstacle) : await caseRunner.run(planned, run);
    signal.throwIfAborted();
    const result = resultOf(planned, verdict, run, start);
    results.set(planned, result);
    for (const reporter of reporters) reporter.onCase?.(result);
  }

  try {
    const byType = groupBy(cases, ({ testCase }) => testCase.type);
    await Promise.all(
      [...byType].map(([type, same]) => mapConcurrently(same, CASES_IN_FLIGHT[type], runCase)),
    );
  } catch (error) {
    const interrupted = signal.aborted;
    failed.abort();
    if (!interrupted) throw error;
  }

  const report = summarize(
    header,
    cases.flatMap((planned) => results.get(planned) ?? []),
    {
      duration_ms: Math.round(performance.now() - started),
      usage: usageSince(usedBefore, models.usage()),
      model_versions: [...scope.versions].sort(),
      interrupted: results.size < cases.length || undefined,
    },
  );
  await deliver(report, reporters);
  return report;
}
