// Which skills an agent may have.
import { EddError, isEddError } from '../core/errors.ts';
import { shellQuote } from '../core/text.ts';
import type { SkillRunner } from '../skills/runner.ts';
import type { Skill } from '../skills/skill.ts';
import type { SkillsState } from '../skills/state.ts';
import { type Listing, listSkills } from './catalogue.ts';

export interface SkillNeeds {
  name: string;
  file?: string;
  skills: string[];
  minTier: number;
}

/** The skill of this name, if it is mounted at the agent's tier or above. It runs none of the skill's code. */
export function permittedSkill(agent: SkillNeeds, name: string, state: SkillsState): Skill {
  const refusal = (code: string, why: string, hint?: string): EddError =>
    new EddError(code, `${agent.name} cannot use the skill ${name}: ${why}.`, { file: agent.file, hint });
  let skill: Skill;
  try {
    skill = state.get(name);
  } catch (error) {
    throw isEddError(error) ? refusal(error.code, 'there is no such skill', error.hint) : error;
  }
  const { status, tier, reason } = state.standing(skill);
  const tierFlag = agent.minTier > 1 ? ` --tier ${agent.minTier}` : '';
  const promote = `Run: edd promote ${shellQuote(skill.name)}${tierFlag}`;
  if (status !== 'promoted') {
    const why = reason ? `it is ${status} (${reason})` : 'it is a draft (tier 0) that was never promoted';
    throw refusal('SKILL_NOT_MOUNTED', `${why}, so it is not mounted`, promote);
  }
  if (tier < agent.minTier)
    throw refusal('TIER_TOO_LOW', `it is at tier ${tier}, and min_tier is ${agent.minTier}`, promote);
  return skill;
}

/** The agent's catalogue. The skills that those in it call must be permitted too. */
export async function agentCatalogue(
  agent: SkillNeeds,
  state: SkillsState,
  runner: SkillRunner,
): Promise<Listing[]> {
  const reached = new Set<Skill>();
  async function list(names: readonly string[]): Promise<Listing[]> {
    const skills = new Set(names.map((name) => permittedSkill(agent, name, state)));
    const fresh = [...skills].filter((skill) => !reached.has(skill));
    for (const skill of fresh) reached.add(skill);
    const listings = await listSkills(fresh, runner);
    for (const { broken, metadata } of listings) {
      if (broken) throw broken;
      if (metadata?.dependencies) await list(metadata.dependencies);
    }
    return listings;
  }
  return list(agent.skills);
}
