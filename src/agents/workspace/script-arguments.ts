import * as z from 'zod';

const Options = z.record(z.string(), z.unknown());
const Words = z.array(z.union([z.string(), z.number()]));

/** A script's arguments, in the forms of ADK's `run_skill_script`. */
export const ScriptArguments = z.object({
  args: z.union([Words, Options]).optional(),
  short_options: Options.optional(),
  positional_args: Words.optional(),
});

/** `true` is a bare flag, and `false` or null leaves the option out. */
function toFlags(dashes: string, options: z.output<typeof Options>): string[] {
  return Object.entries(options).flatMap(([name, value]) => {
    const flag = name.startsWith('-') ? name : dashes + name;
    if (typeof value === 'boolean' || value === null) return value ? [flag] : [];
    return [flag, typeof value === 'string' ? value : JSON.stringify(value)];
  });
}

export function toArgv(given: z.output<typeof ScriptArguments>): string[] {
  const { args = [], short_options: short = {}, positional_args: positional = [] } = given;
  const words = positional.map(String);
  // Most shell scripts would take "--" for their first argument, so it comes only where it is needed.
  const separator = words.some((word) => word.startsWith('-')) ? ['--'] : [];
  const long = Array.isArray(args) ? args.map(String) : toFlags('--', args);
  return [...long, ...toFlags('-', short), ...separator, ...words];
}
