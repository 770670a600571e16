// Which of ADK's metrics score a recorded conversation.
import type * as z from 'zod';
import type { KeyPath } from '../../core/documents.ts';
import type { ConversationCase, Metric, Rubric, Turn } from '../case.ts';
import { RUBRIC_METRICS, type RubricForm } from '../criteria.ts';
import { applyMetrics, rubricsIn } from '../metrics.ts';
import { cannotRun, type Source, warn } from '../source.ts';
import type { RecordedCall } from './adk-content.ts';

const SUBJECTS = new Map<string | undefined, Rubric['subject']>([
  ['FINAL_RESPONSE_QUALITY', 'response'],
  ['TOOL_USE_QUALITY', 'tool_use'],
  ['TRAJECTORY_QUALITY', 'trajectory'],
]);

/** The Python edd-agent-tools fills in this reply where it expects none. */
export function isDummy(reply: string): boolean {
  return /^dummy$/i.test(reply.trim());
}

export function toTurn(prompt: string, reply: string, calls: RecordedCall[] | undefined): Turn {
  return {
    prompt,
    checks: [],
    reference: reply.trim() && !isDummy(reply) ? reply : undefined,
    expectedCalls: calls?.map(({ name, args }) => ({ name, args })),
  };
}

/** A rubric of no known type goes to the first rubric metric of the config. */
export function toRubrics(forms: z.output<typeof RubricForm>[], { config }: Source): Rubric[] {
  const fallback = config.metrics?.find((metric) => metric.type === 'rubrics')?.subject ?? 'response';
  return forms.map(({ id, text, type }) => ({
    id,
    text,
    subject: SUBJECTS.get(type?.toUpperCase()) ?? fallback,
  }));
}

/** ADK's two defaults, and a judge for whatever rubrics the case has. */
function defaultMetrics({ config }: Source): Metric[] {
  return [
    {
      name: 'tool_trajectory_avg_score',
      threshold: 1,
      type: 'trajectory',
      match: 'exact',
      ignoreArgs: false,
    },
    { name: 'response_match_score', threshold: 0.8, type: 'response_match', tokenizer: config.tokenizer },
    ...[...SUBJECTS.values()].map(
      (subject): Metric => ({
        name: RUBRIC_METRICS[subject],
        threshold: 1,
        type: 'rubrics',
        subject,
        rubrics: [],
        judge: {},
      }),
    ),
  ];
}

/** Gives each case of one file its metrics. */
export function scoreAsAdk(
  cases: readonly { at: KeyPath; testCase: ConversationCase }[],
  source: Source,
): void {
  const metrics = source.config.metrics ?? defaultMetrics(source);
  // To ADK, a turn that is silent about tools expects none. That is its meaning only where tools are scored on purpose.
  const scoresTools =
    source.config.metrics?.some(({ type }) => type === 'trajectory') ||
    cases.some(({ testCase }) => testCase.turns.some((turn) => turn.expectedCalls));
  for (const { at, testCase } of cases) {
    if (scoresTools) for (const turn of testCase.turns) turn.expectedCalls ??= [];
    if (!applyMetrics(testCase, metrics, source.config) && !testCase.unrunnable) {
      testCase.unrunnable = cannotRun(source, at, {
        code: 'CHECKS_NOTHING',
        message: 'No metric has anything to score in this case.',
        hint: 'Add a final_response, tool uses or rubrics, or name a config that has rubrics with --config_file_path.',
      });
    }
    for (const { subject } of rubricsIn(testCase)) {
      if (metrics.some((metric) => metric.type === 'rubrics' && metric.subject === subject)) continue;
      warn(source, at, {
        code: 'NOT_CHECKED',
        message: `Its rubrics are not judged, because the config leaves out ${RUBRIC_METRICS[subject]}.`,
      });
    }
  }
}
