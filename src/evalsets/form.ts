// edd's own form of evalset. The published JSON Schema is made from these.
import * as z from 'zod';
import type { KeyPath } from '../core/documents.ts';
import { isRecord, type Json } from '../core/json.ts';
import { Data, Id, regexFault, Text, Threshold } from './fields.ts';
import { matcherFault } from './matchers.ts';
import { schemaSlip } from './schema-slip.ts';

const CANNOT_FAIL = 'is empty, so it cannot fail';

const Phrase = z.string().min(1, CANNOT_FAIL);
const Phrases = z.union([Phrase, z.array(Phrase).min(1, CANNOT_FAIL)]);
const hasKeys = (value: unknown): boolean => !isRecord(value) || Object.keys(value).length > 0;

const Regex = z
  .union([Phrase, z.strictObject({ pattern: Phrase, flags: z.string().optional() })])
  .superRefine((regex, context) => {
    const fault = typeof regex === 'string' ? regexFault(regex) : regexFault(regex.pattern, regex.flags);
    if (fault) context.addIssue(fault);
  });

function dataWithout(
  faultIn: (value: unknown) => { path: KeyPath; reason: string } | undefined,
): typeof Data {
  return Data.superRefine((value, context) => {
    const fault = faultIn(value);
    if (fault) context.addIssue({ code: 'custom', path: [...fault.path], message: fault.reason });
  });
}

const Calls = z.array(
  z.strictObject({
    name: Text,
    args: dataWithout(matcherFault).optional(),
  }),
);

export const Checks = z
  .strictObject({
    equals: z.string().describe('The whole output.'),
    contains: Phrases.describe('Text that the output has.'),
    not_contains: Phrases.describe('Text that the output lacks.'),
    regex: Regex.describe('A JavaScript pattern found in the output.'),
    json: (z.unknown() as z.ZodType<Json, Json>)
      .refine(hasKeys, CANNOT_FAIL)
      .describe('A subset of the output, read as JSON.'),
    schema: dataWithout(schemaSlip).describe('A JSON Schema that the output meets.'),
    rouge: z
      .strictObject({
        reference: Text,
        threshold: Threshold.optional().describe('The least F1. 0.8 by default.'),
        variant: z.enum(['rouge1', 'rouge2', 'rougeL']).optional(),
        tokenizer: Text.optional(),
      })
      .describe('Word overlap with a reference.'),
    state: Data.refine(hasKeys, CANNOT_FAIL).describe('A subset of the final state.'),
    error: Phrase.describe('Part of the message that the skill fails with.'),
    tools: z
      .union([
        Calls,
        z.strictObject({
          calls: Calls,
          match: z.enum(['exact', 'in_order', 'any_order']).optional(),
          ignore_args: z.boolean().optional(),
        }),
      ])
      .describe('The tool calls made. An empty list means none.'),
    rubric: z
      .union([Text, z.array(Text).min(1, CANNOT_FAIL)])
      .describe('Statements that a judge must find true.'),
    custom: Text.describe('A TypeScript module, relative to this file. Add #name for a named export.'),
  })
  .partial()
  .refine(hasKeys, 'names no check, so it cannot fail');

const Expect = z.union([z.string(), Checks]);

const common = {
  id: Id.optional().describe('Unique in the file.'),
  note: z.string().optional(),
  labelled_by: Text.optional().describe('"model" when a model wrote the expectation.'),
  todo: Text.optional().describe('What to fill in. The case fails until this is removed.'),
  review: z.boolean().optional().describe('True until the case has been reviewed. It fails until then.'),
};

export const DirectCaseForm = z.strictObject({
  ...common,
  input: Data.describe("The skill's arguments."),
  state: Data.optional(),
  expect: Expect.optional(),
});

export const ConversationCaseForm = z.strictObject({
  ...common,
  prompt: Text.optional().describe('A message to an agent that has the skill.'),
  turns: z
    .array(z.union([Text, z.strictObject({ prompt: Text, expect: Expect.optional() })]))
    .min(1, 'cannot be empty')
    .optional(),
  state: Data.optional(),
  mock: z
    .union([
      z.record(z.string(), z.string()),
      z.array(z.strictObject({ tool: Text, args: Data.optional(), result: z.string() })),
    ])
    .optional()
    .describe('Results to give tool calls in place of running them.'),
  files: z.array(Text).optional().describe('Files to copy into a fresh folder that the agent works in.'),
  expect: Expect.optional(),
});

export const TriggerCaseForm = z.strictObject({
  ...common,
  query: Text.describe('A request that should, or should not, select the skill.'),
  should_trigger: z.boolean(),
});

/** The file around the cases, which are each checked against the one form that they mean. */
export const EvalsetHead = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1, 'this edd reads version 1 only').optional(),
  skill: Text.optional(),
  note: z.string().optional(),
  cases: z.array(z.unknown()),
});

const CaseForm = z.union([DirectCaseForm, ConversationCaseForm, TriggerCaseForm]);
export const EvalsetForm = z.lazy(() => EvalsetHead.extend({ cases: z.array(CaseForm).min(1) }));

export type ExpectInput = z.input<typeof Expect>;
export type DirectCaseInput = z.input<typeof DirectCaseForm>;
export type ConversationCaseInput = z.input<typeof ConversationCaseForm>;
export type TriggerCaseInput = z.input<typeof TriggerCaseForm>;
/** A case as it is written in an evalset of edd's own form. */
export type CaseInput = z.input<typeof CaseForm>;
