import { type Listing, listSkills } from '../agents/catalogue.ts';
import { memoize } from '../core/collections.ts';
import { type Problem, toProblem } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { shellQuote } from '../core/text.ts';
import type { Host } from '../skills/host/host.ts';
import type { SkillCode } from '../skills/invoke.ts';
import { notMountedError, pinSkill } from '../skills/pinned.ts';
import { createSkillRunner, type RunOptions, type SkillResult, type SkillRunner } from '../skills/runner.ts';
import type { Skill } from '../skills/skill.ts';
import type { SkillsState } from '../skills/state.ts';

/** The mounted skills, frozen as they were verified, for a client outside edd. */
export interface Mounted {
  catalogue: Listing[];
  codeOf(skill: Skill): Promise<SkillCode>;
  runner: SkillRunner;
  /** A warning for each skill that has a tier and is left out all the same. */
  problems: Problem[];
}

/** Pins each skill when it is first asked for, and refuses one that is not mounted. */
function mountedRunner(state: SkillsState, host?: Host): Pick<Mounted, 'codeOf' | 'runner'> {
  const codeOf = memoize(async (skill: Skill) => {
    if (state.standing(skill).status !== 'promoted') throw notMountedError(skill.name);
    return pinSkill(skill, state.record(skill.name));
  });
  const dependency = (name: string): Skill => state.get(name);
  return { codeOf, runner: createSkillRunner({ project: state.project, dependency, codeOf, host }) };
}

/** Calls one function skill, if it is mounted. */
export async function callMounted(
  state: SkillsState,
  name: string,
  params: JsonObject,
  options: RunOptions,
): Promise<SkillResult> {
  const { runner } = mountedRunner(state);
  try {
    return await runner.run(state.get(name), params, options);
  } finally {
    runner.close();
  }
}

function notMounted(state: SkillsState): Problem[] {
  return state.list().flatMap((skill) => {
    const { status, reason } = state.standing(skill);
    if (!reason) return [];
    const message = `${skill.name} is ${status}, and not mounted: ${reason}.`;
    return {
      severity: 'warning',
      code: 'NOT_MOUNTED',
      message,
      hint: `Run: edd promote ${shellQuote(skill.name)}`,
    };
  });
}

/** A skill that cannot be loaded here, for want of a package say, costs only itself. */
export async function openMounted(state: SkillsState, host?: Host): Promise<Mounted> {
  const { codeOf, runner } = mountedRunner(state, host);
  const problems = notMounted(state);
  const catalogue: Listing[] = [];
  for (const listing of await listSkills(state.mounted(), runner)) {
    try {
      await codeOf(listing.skill);
      if (listing.broken) throw listing.broken;
      catalogue.push(listing);
    } catch (error) {
      const problem = toProblem(error);
      problems.push({
        ...problem,
        severity: 'warning',
        message: `${listing.name} is left out: ${problem.message}`,
      });
    }
  }
  return { catalogue, codeOf, runner, problems };
}
