import { existsSync } from 'node:fs';
import { EddError } from '../core/errors.ts';
import type { EvaluatorOptions } from '../evals/evaluator.ts';
import { SkillsState } from '../skills/state.ts';
import type { GateOptions, PromotionReport } from './promote-skills.ts';

export interface PromoteOptions extends GateOptions, EvaluatorOptions {
  /** By default, the project of the current folder. */
  state?: SkillsState;
}

/**
 * Evaluates skills among their mounted neighbours, and grants a tier to those that pass.
 * A refusal does not reject: the report gives its reasons.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { promote, SkillsState } from 'edd-agent-tools';
 *
 * const { skills } = await promote('slugify', { model: 'offline' });
 * assert.equal(skills[0]?.status, 'promoted');
 * assert.equal(new SkillsState().mounted().length, 1);
 * ```
 */
export async function promote(
  names: string | readonly string[],
  options: PromoteOptions = {},
): Promise<PromotionReport> {
  // Read afresh, so that what is tested is what the evidence will describe.
  const state = new SkillsState(options.state?.project);
  const skills = [...new Set([names].flat().map((name) => state.get(name)))];
  if (skills.length === 0)
    throw new EddError('NO_SKILLS', 'There is no skill to promote.', { hint: 'Start with: edd init' });
  const [{ withEvaluator }, { promoteSkills }] = await Promise.all([
    import('../evals/evaluator.ts'),
    import('./promote-skills.ts'),
  ]);
  return withEvaluator(state, { ...options, asMounted: true }, (evaluator) =>
    promoteSkills(evaluator, skills, options),
  );
}

/**
 * Takes skills back to tier 0, which unmounts them. Resolves to the names of those that had a tier.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { demote, promote } from 'edd-agent-tools';
 *
 * await promote('slugify', { model: 'offline' });
 * assert.deepEqual(await demote('slugify'), ['slugify']);
 * ```
 */
export async function demote(
  names: string | readonly string[],
  { state = new SkillsState() }: Pick<PromoteOptions, 'state'> = {},
): Promise<string[]> {
  // A skill that was deleted can still have a record.
  const named = new Set([names].flat().map((name) => (state.record(name) ? name : state.get(name).name)));
  const demoted = [...named].filter((name) => state.record(name)?.tier);
  // With nothing to demote, this still brings skills.json in step after a demotion that was cut short.
  if (!existsSync(state.file)) return [];
  await state.update((records) => {
    for (const name of demoted) {
      const { evidence: _, ...others } = records[name] ?? {};
      records[name] = { ...others, tier: 0 };
    }
  });
  return demoted;
}
