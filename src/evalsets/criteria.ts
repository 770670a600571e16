// The `criteria` and `custom_metrics` of an ADK config.
import { dirname } from 'node:path';
import * as z from 'zod';
import type { Document, KeyPath } from '../core/documents.ts';
import { type Problem, toProblem } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { didYouMean } from '../core/text.ts';
import { invalidAt, validate } from '../core/validate.ts';
import type { Metric, Rubric } from './case.ts';
import { Data, Id, Text } from './fields.ts';
import { userFunction } from './fixtures.ts';
import { openObject, snakeCase, tidyObject } from './spelling.ts';

export const RUBRIC_METRICS: Readonly<Record<Rubric['subject'], string>> = {
  response: 'rubric_based_final_response_quality_v1',
  tool_use: 'rubric_based_tool_use_quality_v1',
  trajectory: 'rubric_based_multi_turn_trajectory_quality_v1',
};

const PYTHON = "ADK's Python package";
const REFUSED: Readonly<Record<string, string>> = {
  response_evaluation_score: 'Vertex AI',
  safety_v1: 'Vertex AI',
  multi_turn_task_success_v1: 'Vertex AI',
  multi_turn_trajectory_quality_v1: 'Vertex AI',
  multi_turn_tool_use_quality_v1: 'Vertex AI',
  per_turn_user_simulator_quality_v1: PYTHON,
  tool_parameter_match: PYTHON,
  tool_call_count_v1: PYTHON,
  inference_call_count_v1: PYTHON,
  token_usage_v1: PYTHON,
  invocation_duration_v1: PYTHON,
};

const MATCH_TYPES = ['exact', 'in_order', 'any_order'] as const;

/** ADK's spelling, or that of its Go port. */
export const RubricForm = z.lazy(() =>
  openObject({
    rubric_id: Id.optional(),
    id: Id.optional(),
    rubric_content: tidyObject({ text_property: Text }).optional(),
    content: tidyObject({ text: Text }).optional(),
    type: z.string().optional(),
  })
    .transform(({ rubric_id, id, rubric_content, content, type }) => {
      const text = rubric_content?.text_property ?? content?.text ?? '';
      return { id: String(rubric_id ?? id ?? text), text, type };
    })
    .refine(({ text }) => text, 'a rubric needs "rubric_content": {"text_property": ...}'),
);

const Criterion = z.lazy(() =>
  z.preprocess(
    (value) => (typeof value === 'number' ? { threshold: value } : value),
    tidyObject({
      threshold: z.number().min(0),
      match_type: z
        .preprocess(
          (value) =>
            typeof value === 'number' ? (MATCH_TYPES[value] ?? value) : snakeCase(String(value).trim()),
          z.enum(MATCH_TYPES),
        )
        .default('exact'),
      ignore_args: z.boolean().default(false),
      judge_model: Text.optional(),
      judge_model_options: tidyObject({
        judge_model: Text.optional(),
        judge_model_config: z.unknown().optional(),
        parallelism_limit: z.unknown().optional(),
        num_samples: z.int().positive().max(100).optional(),
      }).optional(),
      rubrics: z.array(RubricForm).default([]),
      evaluate_intermediate_nl_responses: z.boolean().default(false),
      include_intermediate_responses_in_final: z.boolean().optional(),
      description: z.string().optional(),
    }),
  ),
);

const CustomMetric = z.lazy(() =>
  tidyObject({
    code_config: tidyObject({ name: Text, args: z.unknown().optional() }),
    metric_info: Data.optional(),
    description: z.string().optional(),
  }),
);

type Options = z.output<typeof Criterion>;
type Scoring = Metric extends infer M ? (M extends Metric ? Omit<M, 'name' | 'threshold'> : never) : never;

function judgeOf({ judge_model, judge_model_options }: Options): { model?: string; samples?: number } {
  return {
    model: judge_model_options?.judge_model ?? judge_model,
    samples: judge_model_options?.num_samples,
  };
}

function rubricsOn(subject: Rubric['subject']): (options: Options) => Scoring {
  return (options) => ({
    type: 'rubrics',
    subject,
    rubrics: options.rubrics.map(({ id, text }) => ({ id, text, subject })),
    judge: judgeOf(options),
  });
}

const BUILT_IN = new Map<string, (options: Options, tokenizer?: string) => Scoring>([
  [
    'tool_trajectory_avg_score',
    (options) => ({ type: 'trajectory', match: options.match_type, ignoreArgs: options.ignore_args }),
  ],
  ['response_match_score', (_options, tokenizer) => ({ type: 'response_match', tokenizer })],
  ['final_response_match_v2', (options) => ({ type: 'judged_match', judge: judgeOf(options) })],
  [RUBRIC_METRICS.response, rubricsOn('response')],
  [RUBRIC_METRICS.tool_use, rubricsOn('tool_use')],
  [RUBRIC_METRICS.trajectory, rubricsOn('trajectory')],
  [
    'hallucinations_v1',
    (options) => ({
      type: 'hallucinations',
      intermediate: options.evaluate_intermediate_nl_responses,
      judge: judgeOf(options),
    }),
  ],
]);

/** Something in a config that edd cannot do. The cases that it applies to get no verdict. */
export function unsupported(document: Document, path: KeyPath, reason: string, hint: string): Problem {
  return { ...toProblem(invalidAt(document, path, reason, { hint })), code: 'METRIC_UNSUPPORTED' };
}

export function readCriteria(
  document: Document,
  criteria: JsonObject,
  customs: JsonObject,
  tokenizer?: string,
): { metrics: Metric[]; problems: Problem[] } {
  const metrics: Metric[] = [];
  const problems: Problem[] = [];
  for (const [name, value] of Object.entries(criteria)) {
    const path = ['criteria', name];
    const refuse = (reason: string, hint: string): void => {
      problems.push(unsupported(document, path, reason, hint));
    };
    const isCustom = Object.hasOwn(customs, name);
    const builtIn = BUILT_IN.get(name);
    if (!isCustom && Object.hasOwn(REFUSED, name)) {
      refuse(
        `only ${REFUSED[name]} can run this metric.`,
        'Remove it from the config, or use a rubric in its place.',
      );
      continue;
    }
    if (!isCustom && !builtIn) {
      const known = [...BUILT_IN.keys(), ...Object.keys(customs)];
      throw invalidAt(document, path, `unknown metric. ${didYouMean(name, known)}`);
    }
    const options = validate(Criterion, document, { path, value });
    const { threshold } = options;
    if (options.include_intermediate_responses_in_final) {
      refuse('edd scores the final reply alone.', 'Remove "include_intermediate_responses_in_final".');
    }
    if (isCustom) {
      const reference = validate(CustomMetric, document, {
        path: ['custom_metrics', name],
        value: customs[name],
      }).code_config.name;
      const isModule = /\.[cm]?[jt]s(#|$)/.test(reference);
      const fn = isModule ? userFunction(dirname(document.file), reference) : undefined;
      if (fn) metrics.push({ name, threshold, type: 'custom', fn });
      else if (isModule)
        refuse(`the module "${reference}" does not exist.`, 'Its path starts from the folder of the config.');
      else
        refuse(
          `"${reference}" is a Python function, which edd cannot run.`,
          'Write it in TypeScript, and name it as "./metric.ts#score".',
        );
    } else if (builtIn) {
      if (threshold > 1) throw invalidAt(document, path, 'its scores are 1 at most, so nothing could pass.');
      metrics.push({ name, threshold, ...builtIn(options, tokenizer) });
    }
  }
  return { metrics, problems };
}
