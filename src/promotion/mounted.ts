import { type Listing, listSkills } from '../agents/catalogue.ts';
import { memoize } from '../core/collections.ts';
import { type Problem, toProblem } from '../core/errors.ts';
import { shellQuote } from '../core/text.ts';
import type { Host } from '../skills/host/host.ts';
import type { SkillCode } from '../skills/invoke.ts';
import { pinSkills } from '../skills/pinned.ts';
import { createSkillRunner, type SkillRunner } from '../skills/runner.ts';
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

/** Pins each skill when it is first asked for. One that is not mounted is refused. */
export function mountedCode(state: SkillsState): (skill: Skill) => Promise<SkillCode> {
  return memoize(async (skill) => {
    const codeOf = await pinSkills(state.standing(skill).status === 'promoted' ? [skill] : []);
    return codeOf(skill);
  });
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
  const codeOf = mountedCode(state);
  const runner = createSkillRunner({
    project: state.project,
    dependency: (name) => state.get(name),
    codeOf,
    host,
  });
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
