import * as z from 'zod';
import { renderPrompt } from '../../core/templates.ts';
import { plural, truncate } from '../../core/text.ts';
import { userMessage } from '../../models/model.ts';
import { generateObject } from '../../models/structured.ts';
import { allFinished, cannotGrade, type GradingContext } from './context.ts';
import { CLAIMS_PER_REQUEST, type JudgedMetric, type RubricCheck, samplesOf } from './judge-plan.ts';

/** A verdict on part of the material could be false, so more than this is refused, never cut. */
const MAX_REQUEST_CHARACTERS = 1_000_000;
const MAX_EVIDENCE_CHARACTERS = 600;

// Evidence comes first, so that a model reasons before it decides.
const Verdict = z.object({ evidence: z.string(), passed: z.boolean() });
export type Verdict = z.output<typeof Verdict>;

export interface Question {
  /** The instructions: `templates/prompts/judge/<task>.hbs`. */
  task: 'rubrics' | 'match' | 'grounding';
  material: object;
  /** Each gets a verdict. */
  claims: object[];
}

function majority(votes: Verdict[]): Verdict {
  const passed = votes.filter((vote) => vote.passed).length * 2 > votes.length;
  const agreeing = votes.filter((vote) => vote.passed === passed);
  const split = agreeing.length < votes.length ? ` (${agreeing.length} of ${votes.length} samples)` : '';
  return { passed, evidence: truncate((agreeing[0] as Verdict).evidence, MAX_EVIDENCE_CHARACTERS) + split };
}

async function vote(
  { task, material, claims }: Question,
  criterion: RubricCheck | JudgedMetric,
  { judge, signal }: GradingContext,
): Promise<Verdict[]> {
  const ids = claims.map((_, index) => `c${index + 1}`);
  const text = renderPrompt('judge/question', {
    material,
    claims: Object.fromEntries(ids.map((id, index) => [id, claims[index]])),
  });
  if (text.length > MAX_REQUEST_CHARACTERS) {
    const limit = plural(MAX_REQUEST_CHARACTERS, 'character');
    throw cannotGrade('TOO_LONG_TO_JUDGE', `There is more to judge than the limit of ${limit}.`, {
      hint: 'Use a smaller case, or a check that needs no judge.',
    });
  }
  const request = { system: renderPrompt(`judge/${task}`), messages: [userMessage(text)] };
  // With the ids as its keys, the schema itself refuses a missing, repeated or unknown verdict.
  const schema = z.strictObject(Object.fromEntries(ids.map((id) => [id, Verdict])));
  const model = judge(criterion.judge.model);
  const samples = await allFinished(
    Array.from({ length: samplesOf(criterion) }, (_, index) =>
      generateObject(model, request, schema, { signal, sample: `judge-${index + 1}` }),
    ),
  );
  return ids.map((id) => majority(samples.map((sample) => sample[id] as Verdict)));
}

/** The majority's verdict on each claim, in order. All samples are asked at once, and a tie fails. */
export async function askPanel(
  question: Question,
  criterion: RubricCheck | JudgedMetric,
  context: GradingContext,
): Promise<Verdict[]> {
  const votes: Promise<Verdict[]>[] = [];
  for (let from = 0; from < question.claims.length; from += CLAIMS_PER_REQUEST) {
    const claims = question.claims.slice(from, from + CLAIMS_PER_REQUEST);
    votes.push(vote({ ...question, claims }, criterion, context));
  }
  return (await allFinished(votes)).flat();
}
