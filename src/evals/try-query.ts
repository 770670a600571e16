import { listSkills } from '../agents/catalogue.ts';
import type { Usage } from '../core/usage.ts';
import type { ToolCall } from '../models/model.ts';
import type { Skill } from '../skills/skill.ts';
import { startCase } from './case-run.ts';
import type { Evaluator } from './evaluator.ts';
import { createRouter, DEFAULT_TRIALS, mostlySelected } from './trigger-case.ts';

export interface QueryOutcome {
  /** The skills that most of the trials chose. */
  selected: string[];
  trials: { selected: string[]; calls: Pick<ToolCall, 'name' | 'args'>[]; text: string }[];
  usage: Usage;
}

/** Puts a query to the model as a trigger case would, so the two share their cached replies. Nothing is executed. */
export async function tryQuery(
  { state, models, runner }: Evaluator,
  skills: readonly Skill[],
  query: string,
  signal: AbortSignal,
): Promise<QueryOutcome> {
  const router = createRouter(await listSkills(skills, runner));
  const run = startCase({ models: models.get, signal, versions: new Set() });
  const trials = await Promise.all(
    Array.from({ length: state.project.config.trials ?? DEFAULT_TRIALS }, async (_, index) => {
      const { calls, text } = (await run.trial(index).models().generate(router.request(query))).message;
      return {
        selected: router.selected(calls),
        calls: calls.map(({ name, args }) => ({ name, args })),
        text,
      };
    }),
  );
  return { selected: mostlySelected(trials), trials, usage: models.usage() };
}
