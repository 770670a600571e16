import type { KeyPath } from '../../core/documents.ts';
import { isRecord, type JsonObject } from '../../core/json.ts';
import { nearest } from '../../core/text.ts';
import { invalidAt, validate } from '../../core/validate.ts';
import type { Case, ConversationCase, DirectCase, TriggerCase, Turn } from '../case.ts';
import { listOf } from '../fields.ts';
import { resolveWorkspace } from '../fixtures.ts';
import {
  type CaseInput,
  ConversationCaseForm,
  DirectCaseForm,
  EvalsetHead,
  TriggerCaseForm,
} from '../form.ts';
import { applyMetrics } from '../metrics.ts';
import type { Dialect, Source } from '../source.ts';
import { slipFor } from '../spelling.ts';
import { checksOf } from './edd-checks.ts';

const CHECKS_NOTHING = 'the case checks nothing.';
const ADD_EXPECT = { hint: 'Add "expect": the exact output, or checks such as {"contains": "..."}.' };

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
