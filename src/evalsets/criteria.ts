// The `criteria` and `custom_metrics` of an ADK config.
import { dirname } from 'node:path';
import * as z from 'zod';
import type { Document } from '../core/documents.ts';
import { type Problem, toProblem } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { didYouMean } from '../core/text.ts';
import { invalidAt, validate } from '../core/validate.ts';
import type { Metric, Rubric } from './case.ts';
import { Data, Id, Text } from './fields.ts';
import { userFunction } from './fixtures.ts';
import { snakeCase, tidyObject } from './spelling.ts';

export interface Criteria {
  metrics: Metric[];
  /** The metrics that cannot be run. */
  problems: Problem[];
}

export const RUBRIC_METRICS: Readonly<Record<Rubric['subject'], string>> = {
  response: 'rubric_based_final_response_quality_v1',
  tool_use: 'rubric_based_tool_use_quality_v1',
  trajectory: 'rubric_based_multi_turn_trajectory_quality_v1',
};

const REFUSED: Readonly<Record<string, string>> = {
  response_evaluation_score: 'Vertex AI',
  safety_v1: 'Vertex AI',
  multi_turn_task_success_v1: 'Vertex AI',
  multi_turn_trajectory_quality_v1: 'Vertex AI',
  multi_turn_tool_use_quality_v1: 'Vertex AI',
  per_turn_user_simulator_quality_v1: "ADK's Python package",
};

const MATCH_TYPES = ['exact', 'in_order', 'any_order'] as const;

export const RubricForm = z.lazy(() =>
  tidyObject({
    rubric_id: Id,
    rubric_content: tidyObject({ text_property: Text }),
    description: z.string().optional(),
    type: z.string().optional(),
  }),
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
        num_samples: z.int().positive().max(100).optional(),
      }).optional(),
      rubrics: z.array(RubricForm).default([]),
      evaluate_intermediate_nl_responses: z.boolean().default(false),
      include_intermediate_responses_in_final: z.boolean().optional(),
      stop_signal: z.string().optional(),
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
    rubrics: options.rubrics.map((rubric) => ({
      id: String(rubric.rubric_id),
      text: rubric.rubric_content.text_property,
      subject,
    })),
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

export function readCriteria(
  document: Document,
  criteria: JsonObject,
  customs: JsonObject,
  tokenizer?: string,
): Criteria {
  const metrics: Metric[] = [];
  const problems: Problem[] = [];
  for (const [name, value] of Object.entries(criteria)) {
    const path = ['criteria', name];
    const refuse = (reason: string, hint: string): void => {
      problems.push({
        ...toProblem(invalidAt(document, path, reason, { hint })),
        code: 'METRIC_UNSUPPORTED',
      });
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
