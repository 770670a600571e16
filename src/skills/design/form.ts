// assets/design.json as it is written. The Python library writes null for whatever is unset.
import * as z from 'zod';

const Text = z.string().regex(/\S/, 'cannot be empty');
const Length = z.int().nonnegative();

function oneOf<const T extends string>(names: readonly [T, ...T[]]): z.ZodType<T> {
  const spell = (value: unknown): unknown =>
    names.find((name) => typeof value === 'string' && name.toLowerCase() === value.toLowerCase()) ?? value;
  return z.preprocess(spell, z.enum(names));
}

const ParameterForm = z.strictObject({
  name: z
    .string()
    .regex(/^[\p{L}_][\p{L}\p{N}_-]*$/u, 'must start with a letter, and hold only letters, digits, _ and -')
    .refine((name) => !(name in Object.prototype), 'is reserved in JavaScript'),
  type: Text.describe('str, int, float, bool, list, dict or any. Also list[str], string[], Optional[int].'),
  description: z.string().nullish(),
  required: z.boolean().nullish().describe('False by default.'),
  default: z.unknown().optional().describe('A value of the type, or text that spells one.'),
  choices: z.array(z.unknown()).nullish(),
  ge: z.number().nullish().describe('The least that a number may be.'),
  le: z.number().nullish().describe('The most that a number may be.'),
  min_length: Length.nullish(),
  max_length: Length.nullish(),
  pattern: z.string().nullish().describe('A JavaScript pattern that text must contain.'),
  items_type: Text.nullish().describe("The type of a list's items."),
  example: z.unknown().optional().describe('The value that a scaffolded case starts with.'),
  is_prompt_parameter: z.boolean().nullish(),
  prompt_instructions: z.string().nullish().describe('What a caller may ask for in this parameter.'),
  prompt_constraints: z.string().nullish().describe('What a caller may not ask for in it.'),
});

/** `assets/design.json`. */
export const DesignForm = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1, 'this edd reads version 1. Upgrade edd.').optional(),
  name: Text,
  description: Text.describe('What the skill does and when to use it.'),
  summary: z.string().nullish().describe('A longer account, for the body of SKILL.md.'),
  rationale: z.string().nullish().describe('Why it is designed so. Nothing is generated from it.'),
  module_type: z.literal('skill').nullish(),
  execution_type: oneOf(['tool', 'agent']).nullish(),
  output_mode: oneOf(['VALUE_ONLY', 'CONVERSATIONAL', 'STRUCTURED_JSON']).nullish(),
  side_effects: z.boolean().nullish().describe('Only false lets an eval run it on what a model chose.'),
  parameters: z.array(ParameterForm).nullish(),
  response_parameters: z.array(ParameterForm).nullish().describe('The fields of a STRUCTURED_JSON result.'),
  constraints: z.array(Text).nullish().describe('Rules for callers, in words.'),
  reasoning_steps: z.array(Text).nullish().describe('How an agent skill goes about its task.'),
  dependencies: z.array(Text).nullish().describe('The skills that context.call may reach.'),
});

export type ParameterInput = z.output<typeof ParameterForm>;
/** The content of a design.json. */
export type DesignInput = z.output<typeof DesignForm>;
