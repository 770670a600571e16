import { isEddError, messageOf } from '../../core/errors.ts';
import type { Check, UnitCase } from '../../evalsets/case.ts';
import type { CheckResult } from '../results.ts';
import type { Outcome } from '../target.ts';
import { applyCheck, checkExitCode } from './checks.ts';
import { allFinished, cannotGrade, type GradingContext } from './context.ts';
import { customInput, runCustom } from './custom.ts';
import { type Finding, failed } from './finding.ts';
import { checkRequests, metricRequests } from './judge-plan.ts';
import { scoreMetric } from './metrics.ts';

export type { GradingContext };

type Judges = typeof import('./judges.ts');

/** What a case is held to. What is free is decided first, so that no judge is paid for a lost case. */
interface Criteria {
  free: { name: string; decide(): Finding | Promise<Finding> }[];
  judged: ((judges: Judges) => Promise<CheckResult[]>)[];
}

function allChecks(testCase: UnitCase): Check[] {
  if (testCase.type !== 'conversation') return testCase.checks;
  return [...testCase.checks, ...testCase.turns.flatMap((turn) => turn.checks)];
}

/** An error or a bad exit code fails a case whatever else holds, unless it is expected. */
function badEnd(testCase: UnitCase, { error, exitCode }: Outcome): CheckResult | undefined {
  const expects = (type: Check['type']): boolean => allChecks(testCase).some((check) => check.type === type);
  if (error !== undefined) {
    return expects('error') ? undefined : { name: 'error', ...failed(error || 'It threw, with no message.') };
  }
  if (!exitCode || expects('exit_code')) return undefined;
  return { name: 'exit_code', ...checkExitCode(0, exitCode) };
}

function stateUnknown(): never {
  throw cannotGrade('STATE_UNKNOWN', "This agent's state is known only at the end of a conversation.", {
    hint: 'Move the "state" check to the last turn.',
  });
}

function criteriaOf(testCase: UnitCase, outcome: Outcome, context: GradingContext): Criteria {
  const criteria: Criteria = { free: [], judged: [] };
  const { free, judged } = criteria;

  /** `turn` is given for a check of that turn alone. */
  function addCheck(check: Check, seen: Outcome, name: string = check.type, turn?: number): void {
    if (check.type === 'rubric') {
      const upToTurn = turn === undefined ? outcome : { ...seen, turns: outcome.turns.slice(0, turn + 1) };
      judged.push((judges) => judges.judgeRubrics(name, check, testCase, upToTurn, context));
    } else if (check.type === 'custom') {
      free.push({ name, decide: () => runCustom(check, customInput(testCase, seen, turn), context) });
    } else free.push({ name, decide: () => applyCheck(check, seen) });
  }

  for (const check of testCase.checks) addCheck(check, outcome);
  if (testCase.type !== 'conversation') return criteria;

  for (const [index, { checks }] of testCase.turns.entries()) {
    const turn = outcome.turns[index];
    const suffix = testCase.turns.length > 1 ? ` (turn ${index + 1})` : '';
    for (const check of checks) {
      const name = check.type + suffix;
      if (!turn) free.push({ name, decide: () => failed('The turn was never reached.') });
      else if (check.type === 'state' && !turn.state && turn !== outcome.turns.at(-1))
        free.push({ name, decide: stateUnknown });
      else
        addCheck(
          check,
          { ...outcome, output: turn.reply, state: turn.state ?? outcome.state, turns: [turn] },
          name,
          index,
        );
    }
  }
  for (const metric of testCase.metrics) {
    const { name } = metric;
    if ('judge' in metric) {
      judged.push(async (judges) => [
        { name, ...(await judges.judgeMetric(metric, testCase, outcome, context)) },
      ]);
    } else if (metric.type === 'custom') {
      free.push({ name, decide: () => runCustom(metric, customInput(testCase, outcome), context) });
    } else free.push({ name, decide: () => scoreMetric(metric, testCase, outcome) });
  }
  return criteria;
}

async function decide({ free, judged }: Criteria): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  const undecided: unknown[] = [];
  for (const criterion of free) {
    try {
      results.push({ name: criterion.name, ...(await criterion.decide()) });
    } catch (error) {
      undecided.push(error);
    }
  }
  if (results.some((result) => !result.passed)) return results;
  if (undecided.length > 0) throw undecided[0];
  if (judged.length > 0) {
    const judges = await import('./judges.ts');
    results.push(...(await allFinished(judged.map((ask) => ask(judges)))).flat());
  }
  if (results.length === 0) throw cannotGrade('NOTHING_CHECKED', 'The case checks nothing.');
  return results;
}

/**
 * Holds an outcome to every check and metric of its case. The case passed if every result did.
 * When no verdict can be had, and nothing has failed without a judge, it rejects with an `incomplete` error.
 */
export async function grade(
  testCase: UnitCase,
  outcome: Outcome,
  context: GradingContext,
): Promise<CheckResult[]> {
  const ended = badEnd(testCase, outcome);
  if (ended) return [ended];
  try {
    return await decide(criteriaOf(testCase, outcome, context));
  } catch (cause) {
    context.signal.throwIfAborted();
    if (isEddError(cause)) throw cause.incomplete ? cause : cannotGrade(cause.code, cause.message, cause);
    throw cannotGrade('CHECK_FAILED_TO_RUN', `A check could not be run: ${messageOf(cause)}`, { cause });
  }
}

/** How many model requests grading a case of so many turns takes. 0 means that it needs no model. */
export function judgeRequests(testCase: UnitCase, turns: number): number {
  let requests = 0;
  for (const check of allChecks(testCase)) if (check.type === 'rubric') requests += checkRequests(check);
  if (testCase.type !== 'conversation') return requests;
  for (const metric of testCase.metrics) {
    if ('judge' in metric) requests += metricRequests(metric, testCase, turns);
  }
  return requests;
}
