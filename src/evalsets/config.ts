import { basename, dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { readJson } from '../core/documents.ts';
import type { Problem } from '../core/errors.ts';
import { isFile, isFolder } from '../core/files.ts';
import { validate } from '../core/validate.ts';
import type { CaseKind, Metric } from './case.ts';
import { readCriteria, unsupported } from './criteria.ts';
import { Data, Text, Threshold } from './fields.ts';
import type { ReadOptions } from './source.ts';
import { inAnySpelling, snakeKeys, tidyObject } from './spelling.ts';

export const DEFAULT_THRESHOLDS: Readonly<Record<CaseKind, number>> = { unit: 1, trigger: 0.9 };

const Trials = z.lazy(() => z.int().positive().max(100));

const SHARED_NAMES = ['test_config.json', 'eval_config.json'];

/** `<stem>.evalset.config.json`, or one of ADK's config files. */
export const EvalsetConfigForm = z.lazy(() =>
  tidyObject({
    $schema: z.string().optional(),
    version: z.literal(1).optional(),
    threshold_accuracy: Threshold.optional().describe('The share of cases that must pass.'),
    trials: Trials.optional().describe('Trials of each case that needs a model.'),
    tokenizer: Text.optional().describe('A Hugging Face id or a folder, for ROUGE.'),
    criteria: Data.optional().describe("ADK's metrics, each with a threshold or its options."),
    custom_metrics: Data.optional().describe(
      'For each metric of your own, {"code_config": {"name": "./module.ts#export"}}.',
    ),
    user_simulator_config: Data.optional().describe('The model and the turn limit of a simulated user.'),
    eval_set_path: z.string().optional().describe('The evalset that this config is for.'),
    multi_run_config: Data.optional().describe("ADK's; its num_runs stands for trials."),
    live_model_config: Data.optional().describe("ADK's; not used."),
    parallelism: z.int().optional().describe("ADK's; not used."),
    description: z.string().optional(),
  }),
);

export interface EvalConfig {
  file?: string;
  threshold?: number;
  trials?: number;
  tokenizer?: string;
  /** Absent when the config names none. */
  metrics?: Metric[];
  /** What it asks for that edd cannot do. */
  problems: Problem[];
  simulator?: { model?: string; maxTurns?: number };
}

const Simulator = z.lazy(() =>
  tidyObject({
    type: z.literal('llm_backed', 'edd simulates users of type "llm_backed" only').optional(),
    custom_instructions: z.string().optional(),
    include_function_calls: z.boolean().optional(),
    model: Text.optional(),
    model_configuration: z.unknown().optional(),
    max_allowed_invocations: z.int().optional(),
  }),
);

/** The config that belongs to this evalset alone. */
export function configPathOf(evalsetFile: string): string {
  return `${evalsetFile.replace(/(\.evalset)?\.\w+$/i, '')}.evalset.config.json`;
}

/** ADK projects keep one config for a folder: in it, or beside it when the folder is `evalsets`. */
function sharedConfigsOf(file: string): string[] {
  const folder = dirname(file);
  const folders = basename(folder) === 'evalsets' ? [folder, dirname(folder)] : [folder];
  return folders.flatMap((place) => SHARED_NAMES.map((name) => join(place, name)));
}

/** Every file that would be an evalset's config if it existed. */
export function possibleConfigsOf(evalsetFile: string): string[] {
  return [configPathOf(evalsetFile), ...sharedConfigsOf(evalsetFile)];
}

/** A warning for a `<stem>.config.json` beside an evalset that has no config. */
export function misnamedConfig(evalsetFile: string): Problem[] {
  const expected = configPathOf(evalsetFile);
  const file = expected.replace(/\.evalset(?=\.config\.json$)/, '');
  if (!isFile(file)) return [];
  const hint = `If it is meant for edd, name it ${basename(expected)}.`;
  return [
    { severity: 'warning', code: 'CONFIG_IGNORED', message: 'edd does not read this file.', hint, file },
  ];
}

/** A folder's path starts from the file that names it. Anything else is a Hugging Face id. */
export function locateTokenizer(name: string | undefined, from: string): string | undefined {
  return name && (name.startsWith('.') || isFolder(resolve(from, name))) ? resolve(from, name) : name;
}

export function readConfig(evalsetFile: string, options: ReadOptions, sharesConfig = false): EvalConfig {
  const file = options.configFile
    ? resolve(options.configFile)
    : [configPathOf(evalsetFile), ...(sharesConfig ? sharedConfigsOf(evalsetFile) : [])].find(isFile);
  const projectTokenizer = locateTokenizer(options.tokenizer, options.root);
  if (!file) return { tokenizer: projectTokenizer, problems: [] };
  const document = inAnySpelling(readJson(file));
  const form = validate(EvalsetConfigForm, document);
  const tokenizer = locateTokenizer(form.tokenizer, dirname(file)) ?? projectTokenizer;
  const criteria =
    form.criteria && readCriteria(document, form.criteria, form.custom_metrics ?? {}, tokenizer);
  const problems = criteria?.problems ?? [];

  const simulator =
    form.user_simulator_config &&
    validate(Simulator, document, { path: ['user_simulator_config'], value: form.user_simulator_config });
  if (simulator?.custom_instructions) {
    problems.push(
      unsupported(
        document,
        ['user_simulator_config', 'custom_instructions'],
        'edd has its own prompt for a simulated user.',
        'Move them into the conversation plan.',
      ),
    );
  }
  const { num_runs, ...runRules } = snakeKeys(form.multi_run_config);
  const runs = num_runs
    ? validate(Trials, document, { path: ['multi_run_config', 'num_runs'], value: num_runs })
    : undefined;
  for (const rule of Object.keys(runRules).filter((key) => runRules[key])) {
    problems.push(
      unsupported(
        document,
        ['multi_run_config', rule],
        'edd has its own rule for repeated runs.',
        'Remove it, and keep "num_runs".',
      ),
    );
  }
  // The Python edd-agent-tools leaves its unit set's threshold in the config that the whole folder shares.
  const isForAnother =
    SHARED_NAMES.includes(basename(file)) &&
    !options.configFile &&
    form.eval_set_path &&
    basename(form.eval_set_path) !== basename(evalsetFile);
  return {
    file,
    threshold: isForAnother ? undefined : form.threshold_accuracy,
    trials: form.trials ?? runs,
    tokenizer,
    metrics: criteria?.metrics,
    simulator: simulator && { model: simulator.model, maxTurns: simulator.max_allowed_invocations },
    problems,
  };
}
