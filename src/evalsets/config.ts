import { basename, dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { readJson } from '../core/documents.ts';
import { isFile } from '../core/files.ts';
import { validate } from '../core/validate.ts';
import type { CaseKind } from './case.ts';
import { type Criteria, readCriteria } from './criteria.ts';
import { Data, Text, Threshold } from './fields.ts';
import type { ReadOptions } from './source.ts';
import { tidyObject } from './spelling.ts';

export const DEFAULT_THRESHOLDS: Readonly<Record<CaseKind, number>> = { unit: 1, trigger: 0.9 };

const SHARED_NAMES = ['test_config.json', 'eval_config.json'];

/** `<stem>.evalset.config.json`, or one of ADK's config files. */
export const EvalsetConfigForm = z.lazy(() =>
  tidyObject({
    $schema: z.string().optional(),
    version: z.literal(1).optional(),
    threshold_accuracy: Threshold.optional().describe('The share of cases that must pass.'),
    trials: z.int().positive().max(100).optional().describe('Trials of each case that needs a model.'),
    tokenizer: Text.optional().describe('A Hugging Face id or a folder, for ROUGE.'),
    criteria: Data.optional().describe("ADK's metrics, each with a threshold or its options."),
    custom_metrics: Data.optional().describe(
      'For each metric of your own, {"code_config": {"name": "./module.ts#export"}}.',
    ),
    user_simulator_config: Data.optional().describe('The model and the turn limit of a simulated user.'),
    eval_set_path: z.string().optional().describe('The evalset that this config is for.'),
    description: z.string().optional(),
  }),
);

export type EvalsetConfigInput = z.output<typeof EvalsetConfigForm>;

export interface EvalConfig {
  file?: string;
  threshold?: number;
  trials?: number;
  tokenizer?: string;
  /** Absent when the config names none. */
  criteria?: Criteria;
  simulator?: { model?: string; maxTurns?: number };
}

const Simulator = z.lazy(() =>
  tidyObject({
    type: z.literal('llm_backed', 'edd simulates users of type "llm_backed" only').optional(),
    model: Text.optional(),
    model_configuration: z.unknown().optional(),
    max_allowed_invocations: z.int().optional(),
  }),
);

/** The config that belongs to this evalset alone. */
export function configPathOf(evalsetFile: string): string {
  return `${evalsetFile.replace(/(\.evalset)?\.\w+$/i, '')}.evalset.config.json`;
}

export function isConfigFile(name: string): boolean {
  return /(^|[._-])config\.\w+$/i.test(name);
}

/** ADK projects keep one config for a folder: in it, or beside it when the folder is `evalsets`. */
function sharedConfigsOf(file: string): string[] {
  const folder = dirname(file);
  const folders = basename(folder) === 'evalsets' ? [folder, dirname(folder)] : [folder];
  return folders.flatMap((place) => SHARED_NAMES.map((name) => join(place, name)));
}

export function readConfig(evalsetFile: string, options: ReadOptions, sharesConfig = false): EvalConfig {
  const file = options.configFile
    ? resolve(options.configFile)
    : [configPathOf(evalsetFile), ...(sharesConfig ? sharedConfigsOf(evalsetFile) : [])].find(isFile);
  if (!file) return { tokenizer: options.tokenizer };
  const document = readJson(file);
  const form = validate(EvalsetConfigForm, document);
  const tokenizer = form.tokenizer ?? options.tokenizer;
  const simulator =
    form.user_simulator_config &&
    validate(Simulator, document, { path: ['user_simulator_config'], value: form.user_simulator_config });
  return {
    file,
    threshold: form.threshold_accuracy,
    trials: form.trials,
    tokenizer,
    criteria: form.criteria && readCriteria(document, form.criteria, form.custom_metrics ?? {}, tokenizer),
    simulator: simulator && { model: simulator.model, maxTurns: simulator.max_allowed_invocations },
  };
}
