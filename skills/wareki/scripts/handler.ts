// edd:generated v1 design=704ab22b599587d419fde0b450dbe467 content=7bf2c5acf41baf49dc4c13b249bae028
// Do not edit: change assets/design.json, then run `edd generate`. Your code goes in logic.ts.
import type { SkillContext } from 'edd-agent-tools';
import * as z from 'zod';
import * as logic from './logic.js';

export const Input = z.object({
  date: z.string().max(50).describe("変換する年、年月または年月日。和暦なら西暦に、西暦なら和暦にする。例: 令和元年5月1日、H31.4.30、2019-05-01、1989年"),
});

export type Params = z.output<typeof Input>;

export async function processMessage(params: Params, context: SkillContext): Promise<string> {
  // The annotation lets logic.ts leave out the arguments that it does not use.
  const run: (params: Params, context: SkillContext) => string | Promise<string> = logic.processMessage;
  return run(params, context);
}
