// What is wrong only with skills taken together.
import { listingLength } from '../../agents/listing-budget.ts';
import type { Problem } from '../../core/errors.ts';
import { CONFIG_FILE } from '../../core/project.ts';
import { grouped, plural } from '../../core/text.ts';
import { nearDuplicates } from '../../scoring/keyword-screen.ts';
import { isPlaceholder } from '../../skills/design/standard.ts';
import type { Skill } from '../../skills/skill.ts';
import type { SkillsState } from '../../skills/state.ts';

const DEFAULT_LISTING_BUDGET = 8000;

/** Descriptions so alike that a model must guess, where either is one of `skills`. */
export function duplicateDescriptions(state: SkillsState, skills: readonly Skill[]): Problem[] {
  const wanted = new Set(skills.map(({ name }) => name));
  const described = state.list().filter(({ description }) => description && !isPlaceholder(description));
  return nearDuplicates(described)
    .filter(({ a, b }) => wanted.has(a) || wanted.has(b))
    .map(({ a, b, similarity }) => {
      const skill = state.get(wanted.has(b) ? b : a);
      return {
        severity: 'warning',
        code: 'NEAR_DUPLICATE',
        message: `The descriptions of ${a} and ${b} share ${Math.round(similarity * 100)}% of their words.`,
        hint: 'Say in each what sets it apart, or merge the skills.',
        file: skill.documentFile ?? skill.entryFile,
      };
    });
}

export function listingProblems(state: SkillsState): Problem[] {
  const skills = state.list();
  const budget = state.project.config.listing_budget ?? DEFAULT_LISTING_BUDGET;
  const length = listingLength(skills);
  if (length <= budget) return [];
  const longest = skills.toSorted((a, b) => b.description.length - a.description.length).slice(0, 3);
  return [
    {
      severity: 'warning',
      code: 'LISTING_BUDGET',
      message: `Listing ${plural(skills.length, 'skill')} takes ${plural(length, 'character')}. Past its budget of ${grouped(budget)}, a client cuts descriptions short.`,
      hint: `Shorten the longest (${longest.map(({ name }) => name).join(', ')}), or set your client's "listing_budget" in ${CONFIG_FILE}.`,
    },
  ];
}
