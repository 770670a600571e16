import type * as z from 'zod';
import { EddError } from '../../core/errors.ts';
import { check, formatPath } from '../../core/validate.ts';
import { toJsonSchema } from '../../models/json-schema.ts';
import type { Tool } from '../loop.ts';

/** A tool whose arguments are checked, so that a model is told what it got wrong. */
export function defineTool<Input extends z.ZodObject>(
  declaration: { name: string; description: string; input: Input },
  run: (args: z.output<Input>, signal: AbortSignal) => string | Promise<string>,
): Tool {
  const { name, description, input } = declaration;
  return {
    name,
    description,
    parameters: toJsonSchema(input),
    async run(args, signal) {
      const parsed = check(input, args);
      if (parsed.ok) return run(parsed.value, signal);
      throw new EddError('INVALID_INPUT', `Invalid input: ${formatPath(parsed.path)}: ${parsed.reason}`);
    },
  };
}
