// A row of evals.json: a task for an agent in a fresh folder, and what a judge should find afterwards.
import * as z from 'zod';
import { renderPrompt } from '../../core/templates.ts';
import { validate } from '../../core/validate.ts';
import type { Check, ConversationCase, Rubric } from '../case.ts';
import { SKILL_USED } from '../case.ts';
import { listOf, Text } from '../fields.ts';
import { resolveWorkspace } from '../fixtures.ts';
import { applyMetrics } from '../metrics.ts';
import { cannotRun, type Source, warn } from '../source.ts';
import { tidyObject } from '../spelling.ts';
import { plainChecks, statementOf } from './assertions.ts';
import { type Label, ownerOf } from './labels.ts';
import { firstKey, JUDGED_KEYS, type Row } from './rows.ts';

export const FILE_KEYS = ['files', 'input_files', 'fixtures'];
/** These shape the run, so a case that has one cannot be run without it. */
const SETUP_KEYS = ['turns', 'messages', 'conversation', 'history', 'follow_ups', 'setup', 'system_prompt'];

const Files = z.lazy(() =>
  z.array(
    z.union([
      Text,
      tidyObject({ path: Text, description: z.string().optional() }).transform(({ path }) => path),
    ]),
  ),
);

function checksOf({ at, fields }: Row, claims: string[], label: Label | undefined, source: Source): Check[] {
  const checks: Check[] = [];
  const rubrics: Rubric[] = [];
  const judge = (id: string, text: string): void => {
    if (text) rubrics.push({ id, text, subject: 'trajectory' });
  };
  for (const key of JUDGED_KEYS) {
    listOf(fields[key]).forEach((assertion, index) => {
      const plain = plainChecks(assertion);
      if (plain) checks.push(...plain);
      else if (assertion !== null)
        judge(Array.isArray(fields[key]) ? `${key}.${index + 1}` : key, statementOf(assertion));
    });
  }
  for (const key of claims) {
    // Its own tool uses it both for a script to run and for a model answer, and it is not in the workspace.
    if (key === 'expected_script')
      warn(source, [...at, key], { code: 'NOT_CHECKED', message: `"${key}" is not checked.` });
    else judge(key, `${key}: ${JSON.stringify(fields[key])}`);
  }
  if (label) {
    judge(
      SKILL_USED,
      renderPrompt('skill-used', { used: label.shouldTrigger, skill: label.skill ?? source.skill?.name }),
    );
  }
  return rubrics.length > 0 ? [...checks, { type: 'rubric', rubrics, judge: {} }] : checks;
}

/** `claims` are the row's keys that edd does not know but that state an expectation. The judge gets them as written. */
export function judgedCase(
  row: Row,
  prompt: string,
  claims: string[],
  label: Label | undefined,
  source: Source,
): ConversationCase {
  const { at, fields } = row;
  const filesKey = firstKey(fields, FILE_KEYS) ?? 'files';
  const files = validate(Files, source.document, {
    path: [...at, filesKey],
    value: listOf(fields[filesKey]),
  });
  const testCase: ConversationCase = {
    type: 'conversation',
    id: '',
    skill: ownerOf(row, source) ?? (source.skill ? undefined : label?.skill),
    turns: [{ prompt, checks: [] }],
    state: {},
    checks: checksOf(row, claims, label, source),
    metrics: [],
    rubrics: [],
    mocks: [],
    ...resolveWorkspace(source, files, [...at, filesKey]),
  };
  const setup = SETUP_KEYS.find((key) => listOf(fields[key] || null).length > 0);
  if (setup) {
    testCase.unrunnable = cannotRun(source, [...at, setup], {
      code: 'INPUT_UNSUPPORTED',
      message: `edd cannot apply "${setup}" in this form of evalset.`,
      hint: `Move it into the prompt or the files, or use "turns" in edd's own form.`,
    });
  }
  if (!applyMetrics(testCase, source.config.metrics ?? [], source.config)) {
    testCase.unrunnable ??= cannotRun(source, at, {
      code: 'CHECKS_NOTHING',
      message: 'The case checks nothing.',
      hint: 'Add "assertions" or an "expected_output".',
    });
  }
  return testCase;
}
