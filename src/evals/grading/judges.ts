import { truncate } from '../../core/text.ts';
import type { ConversationCase, Rubric, UnitCase } from '../../evalsets/case.ts';
import { sentences } from '../../scoring/sentences.ts';
import type { CheckResult } from '../results.ts';
import type { Outcome, TurnOutcome } from '../target.ts';
import { allFinished, type GradingContext } from './context.ts';
import { type Finding, failed, held } from './finding.ts';
import { type JudgedMetric, type RubricCheck, rubricsAt } from './judge-plan.ts';
import { showTurn, showWork } from './material.ts';
import { type Mark, meanOf } from './metrics.ts';
import { askPanel, type Question, type Verdict } from './panel.ts';

type Ask = (question: Question) => Promise<Verdict[]>;
type TurnMark = Omit<Mark, 'turn'>;

function rubricQuestion(rubrics: Rubric[], material: object): Question {
  return {
    task: 'rubrics',
    material,
    claims: rubrics.map(({ subject, text }) => ({ about: subject, text })),
  };
}

/**
 * One result for each rubric, so that reports can tell them apart. The judge is not shown the agent's
 * instructions, from which it could tell a run with the skill from its baseline.
 */
export async function judgeRubrics(
  name: string,
  check: RubricCheck,
  testCase: UnitCase,
  outcome: Outcome,
  context: GradingContext,
): Promise<CheckResult[]> {
  const verdicts = await askPanel(rubricQuestion(check.rubrics, showWork(testCase, outcome)), check, context);
  return verdicts.map(({ passed, evidence }, index) => ({
    name: `${name}: ${check.rubrics[index]?.text}`,
    ...(passed ? held : failed)(evidence),
  }));
}

async function markMatch({ prompt, reply }: TurnOutcome, reference: string, ask: Ask): Promise<TurnMark[]> {
  const verdicts = await ask({ task: 'match', material: { user: prompt, reply }, claims: [{ reference }] });
  return verdicts.map(({ passed, evidence }) =>
    passed ? held(evidence) : failed(evidence, reference, reply),
  );
}

async function markRubrics(rubrics: Rubric[], material: object, ask: Ask): Promise<TurnMark[]> {
  const verdicts = await ask(rubricQuestion(rubrics, material));
  return verdicts.map(({ passed, evidence }, index) => ({
    score: Number(passed),
    detail: `${rubrics[index]?.id}: ${evidence}`,
  }));
}

/** Each message scores the share of its sentences that are grounded, and the turn scores their mean. */
async function markGrounding(messages: string[], material: object, ask: Ask): Promise<TurnMark[]> {
  const split = messages.map(sentences).filter((message) => message.length > 0);
  if (split.length === 0) return [];
  const claims = split.flat().map((sentence) => ({ sentence }));
  const verdicts = await ask({ task: 'grounding', material, claims });
  const first = verdicts.findIndex((verdict) => !verdict.passed);
  const detail =
    first < 0 ? '' : `"${truncate(claims[first]?.sentence ?? '', 120)}": ${verdicts[first]?.evidence}`;
  const shares = split.map(
    ({ length }) => verdicts.splice(0, length).filter(({ passed }) => passed).length / length,
  );
  return [{ score: shares.reduce((sum, share) => sum + share) / shares.length, detail }];
}

export async function judgeMetric(
  metric: JudgedMetric,
  testCase: ConversationCase,
  outcome: Outcome,
  context: GradingContext,
): Promise<Finding> {
  const { turns, agent } = outcome;
  const ask: Ask = (question) => askPanel(question, metric, context);

  async function markTurn(turn: TurnOutcome, index: number): Promise<TurnMark[]> {
    const before = turns.slice(0, index);
    switch (metric.type) {
      case 'judged_match': {
        const reference = testCase.turns[index]?.reference;
        return reference === undefined ? [] : markMatch(turn, reference, ask);
      }
      case 'rubrics': {
        const work = showWork(testCase, { ...outcome, turns: [...before, turn] });
        return markRubrics(rubricsAt(metric, testCase, index, turns.length), { agent, ...work }, ask);
      }
      case 'hallucinations': {
        // The turn's own words are left out, so that no sentence can be its own source.
        const material = {
          agent,
          earlier_turns: before.map(showTurn),
          user: turn.prompt,
          tool_calls: turn.calls,
        };
        return markGrounding([...(metric.intermediate ? turn.intermediate : []), turn.reply], material, ask);
      }
    }
  }

  const marked = await allFinished(turns.map(markTurn));
  const marks = marked.flatMap((ofTurn, turn) => ofTurn.map((mark) => ({ ...mark, turn })));
  return meanOf(metric, marks, turns.length);
}
