import { dirname } from 'node:path';
import type { KeyPath } from '../../core/documents.ts';
import { isRecord, type JsonObject } from '../../core/json.ts';
import { nearest } from '../../core/text.ts';
import { invalidAt, validate } from '../../core/validate.ts';
import type { Case, Check, ConversationCase, DirectCase, TriggerCase, Turn } from '../case.ts';
import { locateTokenizer } from '../config.ts';
import { listOf } from '../fields.ts';
import { resolveWorkspace, userFunction } from '../fixtures.ts';
import {
  type CaseInput,
  ConversationCaseForm,
  DirectCaseForm,
  EvalsetHead,
  type ExpectInput,
  TriggerCaseForm,
} from '../form.ts';
import { applyMetrics } from '../metrics.ts';
import { cannotRun, type Dialect, type Source } from '../source.ts';
import { slipFor } from '../spelling.ts';
import { hasTriggerWord } from './labels.ts';
import { JUDGED_KEYS, TARGET_KEYS } from './rows.ts';

const DEFAULT_ROUGE_THRESHOLD = 0.8;
const CHECKS_NOTHING = 'the case checks nothing.';
const ADD_EXPECT = { hint: 'Add "expect": the exact output, or checks such as {"contains": "..."}.' };

/** Reads an `expect` of `testCase`, which becomes unrunnable if a custom check's module is missing. */
function checksOf(expect: ExpectInput | undefined, source: Source, at: KeyPath, testCase: Case): Check[] {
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

function labelled<C extends Case>(testCase: C, { id, todo, review }: CaseInput): C {
  if (id !== undefined) testCase.id = String(id);
  if (todo) testCase.unfinished = `To do: ${todo}`;
  else if (review) testCase.unfinished = 'Not reviewed yet. Say what it should expect, then remove "review".';
  return testCase;
}

function directCase(value: unknown, path: KeyPath, source: Source): DirectCase {
  const form = validate(DirectCaseForm, source.document, { path, value });
  const testCase = labelled<DirectCase>(
    { type: 'direct', id: '', input: form.input, state: form.state ?? {}, checks: [] },
    form,
  );
  if (form.expect === undefined && !testCase.unfinished)
    throw invalidAt(source.document, path, CHECKS_NOTHING, ADD_EXPECT);
  if (typeof form.expect === 'object' && form.expect.tools) {
    throw invalidAt(
      source.document,
      [...path, 'expect', 'tools'],
      'a case with "input" makes no tool calls.',
      {
        hint: 'Use "prompt" to go through an agent.',
      },
    );
  }
  testCase.checks = checksOf(form.expect, source, path, testCase);
  return testCase;
}

function conversationCase(value: unknown, path: KeyPath, source: Source): ConversationCase {
  const form = validate(ConversationCaseForm, source.document, { path, value });
  if (!form.prompt === !form.turns)
    throw invalidAt(source.document, path, 'give either "prompt" or "turns".');
  const { mock = [] } = form;
  const testCase = labelled<ConversationCase>(
    {
      type: 'conversation',
      id: '',
      turns: [],
      state: form.state ?? {},
      checks: [],
      metrics: [],
      rubrics: [],
      mocks: Array.isArray(mock) ? mock : Object.entries(mock).map(([tool, result]) => ({ tool, result })),
      ...(form.files && resolveWorkspace(source, form.files, [...path, 'files'])),
    },
    form,
  );
  testCase.turns = (form.turns ?? listOf(form.prompt)).map((turn, index): Turn => {
    if (typeof turn === 'string') return { prompt: turn, checks: [] };
    return {
      prompt: turn.prompt,
      checks: checksOf(turn.expect, source, [...path, 'turns', index], testCase),
    };
  });
  testCase.checks = checksOf(form.expect, source, path, testCase);
  if (
    !applyMetrics(testCase, source.config.metrics ?? [], source.config) &&
    !testCase.unfinished &&
    !testCase.unrunnable
  ) {
    throw invalidAt(source.document, path, CHECKS_NOTHING, ADD_EXPECT);
  }
  return testCase;
}

function triggerCase(value: unknown, path: KeyPath, source: Source): TriggerCase {
  const form = validate(TriggerCaseForm, source.document, { path, value });
  return labelled({ type: 'trigger', id: '', query: form.query, shouldTrigger: form.should_trigger }, form);
}

/** Very large evalsets are nearly all `{id, input, expect: "text"}`, which is read in half the time without a schema. */
function plainCase(value: Record<string, unknown>): DirectCase | undefined {
  const { id, input, expect } = value;
  const hasId = typeof id === 'string' && id.trim() !== '';
  if (typeof expect !== 'string' || !isRecord(input) || Object.keys(value).length !== (hasId ? 3 : 2))
    return undefined;
  return {
    type: 'direct',
    id: hasId ? id : '',
    input: input as JsonObject,
    state: {},
    checks: [{ type: 'equals', value: expect }],
  };
}

const READERS = { input: directCase, prompt: conversationCase, turns: conversationCase, query: triggerCase };
const ASKING_KEYS = Object.keys(READERS) as (keyof typeof READERS)[];

function readCase(value: unknown, path: KeyPath, source: Source): Case {
  if (!isRecord(value)) throw invalidAt(source.document, path, 'expected an object');
  const plain = plainCase(value);
  if (plain) return plain;
  // A misspelt key still picks its form, which then names the right spelling.
  const asking =
    ASKING_KEYS.find((key) => key in value) ??
    ASKING_KEYS.find((key) => Object.keys(value).some((written) => nearest(written, [key])));
  if (asking) return READERS[asking](value, path, source);
  throw invalidAt(source.document, path, 'a case needs "input", "prompt", "turns" or "query".');
}

const OWN_MARKS = ['turns', 'mock', 'todo', 'labelled_by'];
const FOREIGN_KEYS = new Set([
  ...JUDGED_KEYS,
  ...TARGET_KEYS,
  ...[
    'user_input',
    'question',
    'script_name',
    'skill',
    'name',
    'reason',
    'rationale',
    'why',
    'category',
    'split',
    'notes',
    'tags',
  ],
]);

function hasOwnMark(item: unknown): boolean {
  if (!isRecord(item)) return false;
  const expects = 'expect' in item && !('query' in item && hasTriggerWord(item));
  return (
    expects ||
    item.review === true ||
    (!('assertions' in item || 'expectations' in item) &&
      (isRecord(item.input) || OWN_MARKS.some((key) => key in item)))
  );
}

/** A list of `cases` is edd's, and so is read strictly, unless something in the file is another tool's. */
export function isPlainlyOwn(value: Record<string, unknown> | unknown[]): boolean {
  if (Array.isArray(value)) return value.some(hasOwnMark);
  if (!Array.isArray(value.cases)) return false;
  if (value.cases.some(hasOwnMark)) return true;
  const head = Object.keys(EvalsetHead.shape);
  const isForeign = (item: unknown): boolean =>
    isRecord(item) &&
    (Object.keys(item).some((key) => FOREIGN_KEYS.has(key)) ||
      ('prompt' in item && 'should_trigger' in item) ||
      (!('should_trigger' in item) && hasTriggerWord(item)));
  const hasOwnHead =
    Object.keys(value).every((key) => head.includes(key) || slipFor(key, head)) &&
    typeof value.version !== 'string';
  return hasOwnHead && !value.cases.some(isForeign);
}

export const edd: Dialect = {
  name: 'edd',
  outline: '{"skill", "cases": [{"input" or "prompt", "expect"} or {"query", "should_trigger"}]}',
  matches: (value) => isRecord(value) && Object.keys(value).some((key) => slipFor(key, ['cases'])),
  read(source) {
    const { document } = source;
    const bare = Array.isArray(document.value);
    const cases = bare ? (document.value as unknown[]) : validate(EvalsetHead, document).cases;
    return cases.map((value, index) => {
      const at = bare ? [index] : ['cases', index];
      return { at, testCase: readCase(value, at, source) };
    });
  },
};
