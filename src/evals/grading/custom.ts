import { basename } from 'node:path';
import { isEddError, messageOf } from '../../core/errors.ts';
import { isRecord, type Json, type JsonObject } from '../../core/json.ts';
import type { Turn, UnitCase, UserFunction } from '../../evalsets/case.ts';
import { brief } from '../../scoring/json-difference.ts';
import type { Outcome, TurnOutcome } from '../target.ts';
import { cannotGrade, type GradingContext } from './context.ts';
import { describeScore, type Finding } from './finding.ts';

/** What a custom check or metric is called with. */
export interface CustomInput extends Omit<Outcome, 'turns' | 'crashed'> {
  /** The case's id. */
  id: string;
  /** The arguments, in a case that calls the skill directly. */
  input?: JsonObject;
  /** Each turn as it went, with what the evalset expected of it. */
  turns: (TurnOutcome & Pick<Turn, 'reference' | 'expectedCalls'>)[];
}

/** What it returns. A check says whether it passed. A metric gives a score from 0 to 1, or true or false. */
export type CustomVerdict = boolean | number | { passed?: boolean; score?: number; detail?: string };

/** Outcomes from `firstTurn` on are paired with the case's turns. */
export function customInput(testCase: UnitCase, outcome: Outcome, firstTurn = 0): CustomInput {
  const planned = testCase.type === 'conversation' ? testCase.turns : [];
  return {
    ...outcome,
    id: testCase.id,
    input: testCase.type === 'direct' ? testCase.input : undefined,
    turns: outcome.turns.map((turn, index) => {
      const { reference, expectedCalls } = planned[firstTurn + index] ?? {};
      return { ...turn, reference, expectedCalls };
    }),
  };
}

function readVerdict(returned: Json, threshold: number | undefined): Finding | undefined {
  const key = typeof returned === 'boolean' ? 'passed' : 'score';
  const verdict: JsonObject = isRecord(returned) ? returned : { [key]: returned };
  const { passed, score = typeof passed === 'boolean' ? Number(passed) : null, detail } = verdict;
  if (typeof score !== 'number' || !(score >= 0 && score <= 1)) return undefined;
  if (passed !== undefined && typeof passed !== 'boolean') return undefined;
  const said = typeof detail === 'string' ? detail : '';
  if (threshold !== undefined) {
    const reached = score >= threshold && passed !== false;
    return { passed: reached, score, detail: `${describeScore(score, threshold)} ${said}`.trim() };
  }
  return passed === undefined ? undefined : { passed, score, detail: said || `It returned ${passed}.` };
}

/** Runs a custom check or, with a `threshold`, a custom metric. */
export async function runCustom(
  { fn, threshold }: { fn: UserFunction; threshold?: number },
  input: CustomInput,
  context: GradingContext,
): Promise<Finding> {
  const name = `${basename(fn.file)} (${fn.export})`;
  // Whatever a target adds to an outcome, only its data crosses to the host.
  const argument: Json = JSON.parse(JSON.stringify(input));
  const returned = await context.callUserFunction(fn, argument).catch((cause: unknown) => {
    if (isEddError(cause) && cause.incomplete) throw cause;
    throw cannotGrade('CUSTOM_FAILED', `${name} gave no verdict: ${messageOf(cause)}`, {
      file: fn.file,
      hint: 'To fail a case, return false instead of throwing.',
      cause,
    });
  });
  const finding = readVerdict(returned, threshold);
  if (finding) return finding;
  throw cannotGrade('CUSTOM_INVALID', `${name} returned ${brief(returned ?? null)}, which is no verdict.`, {
    file: fn.file,
    hint:
      threshold === undefined
        ? 'Return true, false or { passed, score?, detail? }.'
        : 'Return a number from 0 to 1, or { score, detail? }.',
  });
}
