import { type Listing, listSkills } from '../agents/catalogue.ts';
import { once } from '../core/collections.ts';
import { grouped, plural } from '../core/text.ts';
import type { ConversationCase, TriggerCase, UnitCase } from '../evalsets/case.ts';
import { OFFLINE } from '../models/ids.ts';
import { sampleOf } from './case-run.ts';
import type { Evaluator } from './evaluator.ts';
import { judgeRequests } from './grading/grade.ts';
import { inputOf, type PlannedCase } from './plan.ts';
import { type RunSettings, trialRule } from './run-settings.ts';
import { createRouter, trialsToSettle } from './trigger-case.ts';

export interface Estimate {
  /** Not counting the trigger trials that the cache would answer, nor retries. */
  requests: { min: number; max: number };
  /** At `requests.max`. Null when the model's price is unknown. */
  cost_usd: number | null;
}

const BYTES_PER_TOKEN = 4;
/** Thinking included. */
const OUTPUT_TOKENS = { trigger: 150, other: 500 };
/** The prompt around the material, or the conversation so far. */
const CONTEXT_TOKENS = 600;
/** Requests that one turn may take: one to call tools, one to reply, and some to spare. */
const STEPS = { plain: 4, workspace: 15 };

const tokensIn = (text: string): number => Buffer.byteLength(text) / BYTES_PER_TOKEN;

function conversationRequests(testCase: ConversationCase, { target }: RunSettings): Estimate['requests'] {
  const { scenario, turns, workspace } = testCase;
  const [fewest, most] = scenario ? [1, scenario.maxTurns] : [turns.length, turns.length];
  const agent = (target?.usesModel ?? true) ? 1 : 0;
  const user = scenario ? 1 : 0;
  return {
    min: fewest * (agent + user) + judgeRequests(testCase, fewest),
    max: most * (agent * STEPS[workspace ? 'workspace' : 'plain'] + user) + judgeRequests(testCase, most),
  };
}

function unitRequests(testCase: UnitCase, asksModel: boolean, settings: RunSettings): Estimate['requests'] {
  const { repeat = 1, baseline } = settings;
  if (testCase.type === 'conversation') {
    const { min, max } = conversationRequests(testCase, settings);
    const runs = repeat + (baseline ? 1 : 0);
    return { min: min * runs, max: max * runs };
  }
  const judged = judgeRequests(testCase, 1);
  // A skill may refuse its input before it asks anything.
  const mayRefuse = testCase.checks.some(({ type }) => type === 'error');
  return {
    min: (judged + Number(asksModel && !mayRefuse)) * repeat,
    max: (judged + Number(asksModel)) * repeat,
  };
}

/** Counts what running these cases would ask of a model. It asks none. */
function tallyRequests(
  cases: readonly PlannedCase[],
  catalogue: readonly Listing[],
  { models, state }: Evaluator,
  settings: RunSettings,
  useCache: boolean,
): Estimate['requests'] & { input: number; output: number } {
  const router = once(() => createRouter(catalogue));
  const catalogueTokens = once(() => tokensIn(JSON.stringify(router().request(''))));
  const agentSkills = new Set(
    catalogue.flatMap(({ name, metadata }) => (metadata?.executionType === 'agent' ? [name] : [])),
  );
  const total = { min: 0, max: 0, input: 0, output: 0 };
  const asked = new Set<string>();

  function triggerRequests(planned: PlannedCase, { query }: TriggerCase): Estimate['requests'] {
    // Equal queries in several evalsets share their requests.
    if (asked.size === asked.add(query).size) return { min: 0, max: 0 };
    const rule = trialRule(planned, settings, state.project.config);
    const request = router().request(query);
    const isNew = Array.from(
      { length: rule.trials },
      (_, trial) =>
        !useCache || settings.fresh || !models.isCached(request, { sample: sampleOf(settings, trial) }),
    );
    return {
      min: isNew.slice(0, trialsToSettle(rule, 0, 0)).filter(Boolean).length,
      max: isNew.filter(Boolean).length,
    };
  }

  for (const planned of cases) {
    const { testCase, skill } = planned;
    if (testCase.unfinished || testCase.unrunnable) continue;
    const isTrigger = testCase.type === 'trigger';
    const { min, max } = isTrigger
      ? triggerRequests(planned, testCase)
      : unitRequests(testCase, agentSkills.has(skill ?? ''), settings);
    if (max === 0) continue;
    const shown = isTrigger || testCase.type === 'conversation' ? catalogueTokens() : 0;
    total.min += min;
    total.max += max;
    total.input += max * (shown + tokensIn(inputOf(testCase)) + (isTrigger ? 0 : CONTEXT_TOKENS));
    total.output += max * OUTPUT_TOKENS[isTrigger ? 'trigger' : 'other'];
  }
  return total;
}

export async function estimateRun(
  cases: readonly PlannedCase[],
  catalogue: readonly Listing[],
  evaluator: Evaluator,
  settings: RunSettings,
  useCache = true,
): Promise<Estimate> {
  const { models } = evaluator;
  if (models.id === OFFLINE) return { requests: { min: 0, max: 0 }, cost_usd: 0 };
  const { min, max, input, output } = tallyRequests(cases, catalogue, evaluator, settings, useCache);
  return {
    requests: { min, max },
    cost_usd: max === 0 ? 0 : await models.estimateCost(Math.ceil(input), output),
  };
}

/** What to tell the user when an estimate is past a cap that they did not choose. */
export function pastDefaultCap({ requests, cost_usd }: Estimate, { models }: Evaluator): string | undefined {
  const { maxRequests, maxCost } = models.caps;
  const kept = 'It stops there, and keeps the replies so far for the next run';
  if (maxRequests.isDefault && requests.max > maxRequests.value) {
    const needs = `${grouped(requests.min)} to ${plural(requests.max, 'request')}`;
    return `This run may need ${needs}, past the default cap of ${grouped(maxRequests.value)}. ${kept}; --max-requests raises the cap.`;
  }
  if (maxCost.isDefault && cost_usd !== null && cost_usd > maxCost.value) {
    return `This run may cost $${cost_usd.toFixed(2)}, past the default cap of $${maxCost.value}. ${kept}; --max-cost raises the cap.`;
  }
  return undefined;
}

export async function capWarning(
  cases: readonly PlannedCase[],
  catalogue: () => Promise<readonly Listing[]>,
  evaluator: Evaluator,
  settings: RunSettings,
): Promise<string | undefined> {
  // Direct cases alone need only their own skills loaded.
  const needsAll = cases.some(
    ({ testCase }) => testCase.type === 'trigger' || testCase.type === 'conversation',
  );
  const tested = new Set(cases.map(({ skill }) => skill));
  const { runner, state } = evaluator;
  const listings = await (needsAll
    ? catalogue()
    : listSkills(
        state.list().filter(({ name }) => tested.has(name)),
        runner,
      ));
  // The cache is consulted only if the run would be past a cap without it.
  for (const useCache of [false, true]) {
    const warning = pastDefaultCap(
      await estimateRun(cases, listings, evaluator, settings, useCache),
      evaluator,
    );
    if (!warning || useCache) return warning;
  }
  return undefined;
}
