import * as z from 'zod';
import type { DirectCase } from '../../evalsets/case.ts';
import { Data, Text } from '../../evalsets/fields.ts';
import { Checks, type DirectCaseInput } from '../../evalsets/form.ts';
import { questionOf } from '../../evalsets/write.ts';
import type { Design } from '../../skills/design/design.ts';
import { ask, type Writer } from '../ask.ts';
import type { Brief } from './design.ts';

/** With fewer, too few could be held back to catch code that only knows the answers. */
const MIN_RESULT_CASES = { new: 6, change: 3 };
const MAX_KNOWN_SHOWN = 30;

const { equals, contains, not_contains, regex, json, state, error, rubric } = Checks.shape;

/** A list of what is allowed: nothing here names a file, a module or a tokenizer to load. */
const Case = z.strictObject({
  id: Text,
  input: Data,
  state: Data.optional(),
  expect: z
    .strictObject({ equals, contains, not_contains, regex, json, state, error, rubric })
    .partial()
    .refine((checks) => Object.keys(checks).length > 0, 'names no check'),
});
type Case = z.output<typeof Case>;

function inputFault({ id, input, expect }: Case, { parameters }: Design): string | undefined {
  const unknown = Object.keys(input).find((key) => !parameters.some(({ name }) => name === key));
  if (unknown) return `${id}: the skill has no parameter "${unknown}".`;
  const missing = parameters.find(({ name, required }) => required && !Object.hasOwn(input, name));
  return missing && !expect.error ? `${id}: "${missing.name}" is required.` : undefined;
}

/** New unit cases, model-labelled. They are written before the code, so they cannot be bent to fit it. */
export async function writeUnitCases(
  writer: Writer,
  brief: Brief,
  design: Design,
  known: readonly DirectCase[],
): Promise<DirectCaseInput[]> {
  const least = MIN_RESULT_CASES[brief.isNew ? 'new' : 'change'];
  function newAmong(cases: Case[]): Case[] {
    const asked = new Set(known.map(({ input, state }) => questionOf({ input, state })));
    return cases.filter((form) => !asked.has(questionOf(form)) && asked.add(questionOf(form)));
  }
  const Reply = z.strictObject({ cases: z.array(Case).max(100) }).superRefine(({ cases }, context) => {
    for (const fault of cases.flatMap((form) => inputFault(form, design) ?? [])) context.addIssue(fault);
    if (newAmong(cases).filter(({ expect }) => !expect.error).length < least)
      context.addIssue(`${least} or more cases must have a new input and expect a result, not an error.`);
  });
  const data = {
    ...brief,
    design: { ...design, hash: undefined },
    known: known.slice(0, MAX_KNOWN_SHOWN).map(({ input, checks }) => ({ input, checks })),
    count: least * 2,
  };
  const { cases } = await ask(writer, 'unit-cases', data, Reply);
  return newAmong(cases).map((form) => ({ ...form, labelled_by: 'model' }));
}
