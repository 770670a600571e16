import { dirname } from 'node:path';
import type { KeyPath } from '../../core/documents.ts';
import type { Case, Check } from '../case.ts';
import { locateTokenizer } from '../config.ts';
import { listOf } from '../fields.ts';
import { userFunction } from '../fixtures.ts';
import type { ExpectInput } from '../form.ts';
import { cannotRun, type Source } from '../source.ts';

const DEFAULT_ROUGE_THRESHOLD = 0.8;

/** Reads an `expect` of `testCase`, which becomes unrunnable if a custom check's module is missing. */
export function checksOf(
  expect: ExpectInput | undefined,
  source: Source,
  at: KeyPath,
  testCase: Case,
): Check[] {
  if (expect === undefined) return [];
  if (typeof expect === 'string') return [{ type: 'equals', value: expect }];
  const { equals, contains, not_contains, regex, json, schema, rouge, state, error, tools, rubric, custom } =
    expect;
  const checks: Check[] = [];
  if (error !== undefined) checks.push({ type: 'error', text: error });
  if (equals !== undefined) checks.push({ type: 'equals', value: equals });
  if (contains) checks.push({ type: 'contains', values: listOf(contains) });
  if (not_contains) checks.push({ type: 'not_contains', values: listOf(not_contains) });
  if (regex)
    checks.push({ type: 'regex', flags: '', ...(typeof regex === 'string' ? { pattern: regex } : regex) });
  if (json !== undefined) checks.push({ type: 'json', subset: json });
  if (schema) checks.push({ type: 'schema', schema });
  if (rouge) {
    const tokenizer =
      locateTokenizer(rouge.tokenizer, dirname(source.document.file)) ?? source.config.tokenizer;
    checks.push({
      type: 'rouge',
      threshold: DEFAULT_ROUGE_THRESHOLD,
      variant: 'rouge1',
      ...rouge,
      tokenizer,
    });
  }
  if (state) checks.push({ type: 'state', subset: state });
  if (tools) {
    const { calls, match = 'exact', ignore_args = false } = Array.isArray(tools) ? { calls: tools } : tools;
    checks.push({ type: 'tools', calls, match, ignoreArgs: ignore_args });
  }
  if (rubric) {
    const rubrics = listOf(rubric).map((text, index) => ({
      id: `r${index + 1}`,
      text,
      subject: 'response' as const,
    }));
    checks.push({ type: 'rubric', rubrics, judge: {} });
  }
  if (custom) {
    const fn = userFunction(dirname(source.document.file), custom);
    if (fn) {
      source.inputs.add(fn.file);
      checks.push({ type: 'custom', fn });
    } else {
      testCase.unrunnable = cannotRun(source, [...at, 'expect', 'custom'], {
        code: 'MODULE_MISSING',
        message: `The module "${custom}" does not exist.`,
        hint: 'Its path starts from the folder of the evalset.',
      });
    }
  }
  return checks;
}
