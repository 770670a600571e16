import {
  calledName,
  catalogueIndex,
  declareCatalogue,
  type Listing,
  systemPrompt,
} from '../agents/catalogue.ts';
import { recorded } from '../agents/loop.ts';
import { groupBy } from '../core/collections.ts';
import { type EddError, isEddError } from '../core/errors.ts';
import { truncate } from '../core/text.ts';
import type { TriggerCase } from '../evalsets/case.ts';
import { type ModelRequest, type ToolCall, userMessage } from '../models/model.ts';
import { type CaseRun, noVerdict, type Verdict } from './case-run.ts';
import type { PlannedCase } from './plan.ts';
import type { Trial } from './results.ts';

export const DEFAULT_TRIALS = 3;

/** A catalogue, ready to be put to a model with one query after another. */
export interface Router {
  request(query: string): ModelRequest;
  selected(calls: readonly ToolCall[]): string[];
}

export function createRouter(catalogue: readonly Listing[]): Router {
  const system = systemPrompt(catalogue);
  const tools = declareCatalogue(catalogue);
  const find = catalogueIndex(catalogue);
  return {
    request: (query) => ({ system, tools, messages: [userMessage(query)] }),
    selected: (calls) => [...new Set(calls.flatMap((call) => find(calledName(call))?.name ?? []))].sort(),
  };
}

/** A majority of `trials` decides, and a tie fails. With `unanimous`, all are run and all must pass. */
export interface TrialRule {
  trials: number;
  unanimous: boolean;
}

function passesNeeded({ trials, unanimous }: TrialRule): number {
  return unanimous ? trials : Math.floor(trials / 2) + 1;
}

/** The fewest further trials that could settle the case. */
export function trialsToSettle(rule: TrialRule, passed: number, failed: number): number {
  if (rule.unanimous) return rule.trials - passed - failed;
  const needed = passesNeeded(rule);
  return Math.min(needed - passed, rule.trials - needed + 1 - failed);
}

/** The skills that most of the trials chose. */
export function mostlySelected(trials: readonly Pick<Trial, 'selected'>[]): string[] {
  const votes = groupBy(
    trials.flatMap(({ selected = [] }) => selected),
    (name) => name,
  );
  return [...votes].filter(([, each]) => each.length * 2 > trials.length).map(([name]) => name);
}

function explain(
  { skill, testCase }: PlannedCase<TriggerCase>,
  trials: readonly Trial[],
  invented: ReadonlySet<string>,
): string {
  const fired = trials.filter(({ passed }) => passed === testCase.shouldTrigger).length;
  const others = [...new Set(trials.flatMap(({ selected = [] }) => selected))].filter(
    (name) => name !== skill,
  );
  const instead = [...others, ...[...invented].map((name) => `${name}, which is no skill`)];
  const count = `${skill ?? 'A skill'} fired in ${fired} of ${trials.length} ${trials.length === 1 ? 'trial' : 'trials'}`;
  if (fired < trials.length && testCase.shouldTrigger)
    return `${count}; the model chose ${instead.join(', ') || 'no skill'}.`;
  if (fired > 0 && !testCase.shouldTrigger)
    return `${count}, but ${skill ? 'it' : `none (${others.join(', ')})`} should${skill ? ' not' : ''}.`;
  return `${count}.`;
}

export async function runTriggerCase(
  planned: PlannedCase<TriggerCase>,
  run: CaseRun,
  router: Router,
  rule: TrialRule,
  options?: { unrecorded: boolean },
): Promise<Verdict> {
  const { skill, testCase } = planned;
  const request = router.request(testCase.query);
  const trials: Trial[] = [];
  const invented = new Set<string>();
  let output: string | undefined;
  let unanswered: EddError | undefined;

  async function attempt(index: number): Promise<Trial[]> {
    const { models, record } = run.trial(index, options);
    try {
      const { message } = await recorded(models(), record).generate(request);
      const selected = router.selected(message.calls);
      const fired = skill === null ? selected.length > 0 : selected.includes(skill);
      if (selected.length === 0)
        for (const call of message.calls) invented.add(truncate(JSON.stringify(calledName(call) ?? ''), 60));
      if (index === 0) output = message.text;
      return [{ passed: fired === testCase.shouldTrigger, selected }];
    } catch (error) {
      if (!isEddError(error)) throw error;
      unanswered ??= error;
      return [];
    }
  }

  let passed = 0;
  for (let started = 0; ; ) {
    const more = trialsToSettle(rule, passed, trials.length - passed);
    if (more <= 0) break;
    // An unanswered trial is no vote, and too few are left to settle the case without it.
    if (unanswered && more > rule.trials - started) return { ...noVerdict(unanswered), trials };
    const batch = await Promise.all(Array.from({ length: more }, () => attempt(started++)));
    trials.push(...batch.flat());
    passed = trials.filter((trial) => trial.passed).length;
  }

  const holds = passed >= passesNeeded(rule);
  return {
    status: holds ? 'passed' : 'failed',
    output,
    selected: mostlySelected(trials),
    trials,
    checks: [
      {
        name: 'trigger',
        passed: holds,
        score: passed / trials.length,
        detail: explain(planned, trials, invented),
      },
    ],
  };
}
