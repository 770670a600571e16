// edd:generated v1 design=ad54a9f8f0f690b67061368686ec8e59 content=25b2bbb67751e4f4c858bb91136d2c34
// Do not edit: change assets/design.json, then run `edd generate`. Your code goes in logic.ts.
import type { SkillContext } from 'edd-agent-tools';
import * as z from 'zod';
import * as logic from './logic.js';

export const Input = z.object({
  expression: z.string().max(1000).describe("Minute, hour, day of month, month and day of week, or a macro such as @daily."),
  after: z.string().regex(new RegExp("^\\d{4}-\\d{2}-\\d{2}([T ]\\d{2}:\\d{2})?$", "u")).optional().describe("List runs later than this, as in 2027-01-31 or 2027-01-31T09:30. By default, the present time in UTC."),
  count: z.int().min(1).max(50).default(3).describe("How many runs to list."),
});

export type Params = z.output<typeof Input>;

export async function processMessage(params: Params, context: SkillContext): Promise<string> {
  // The annotation lets logic.ts leave out the arguments that it does not use.
  const run: (params: Params, context: SkillContext) => string | Promise<string> = logic.processMessage;
  return run(params, context);
}
