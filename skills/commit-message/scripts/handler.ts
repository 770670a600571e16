// edd:generated v1 design=137f48c7e0fae574e85325bd0c32b648 content=07c0f6e6c601b86caf8dd91f85e16e10
// Do not edit: change assets/design.json, then run `edd generate`. Your code goes in logic.ts.
import type { SkillContext } from 'edd-agent-tools';
import * as z from 'zod';
import * as logic from './logic.js';

export const Input = z.object({
  diff: z.string().max(400000).describe("The output of git diff, such as git diff --staged."),
  why: z.string().optional().describe("The reason for the change, which a diff cannot show."),
  scope: z.string().max(30).regex(new RegExp("^[a-z0-9][a-z0-9/._-]*$", "u")).optional().describe("The part of the project, as in fix(parser)."),
});

export type Params = z.output<typeof Input>;

export async function processMessage(params: Params, context: SkillContext): Promise<string> {
  // The annotation lets logic.ts leave out the arguments that it does not use.
  const run: (params: Params, context: SkillContext) => string | Promise<string> = logic.processMessage;
  return run(params, context);
}
