import { EddError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { didYouMean } from '../core/text.ts';
import { catalogueIndex, declareCatalogue, type Listing, LOAD_SKILL } from './catalogue.ts';
import type { Tool } from './loop.ts';

/** Runs a function skill on arguments that a model chose. */
export type CallSkill = (listing: Listing, args: JsonObject, signal: AbortSignal) => Promise<string>;

/** A catalogue as tools for the loop. */
export function skillTools(catalogue: readonly Listing[], callSkill: CallSkill): Tool[] {
  const find = catalogueIndex(catalogue);

  async function loadSkill({ skill_name: name }: JsonObject): Promise<string> {
    const listing = find(name);
    if (listing) return listing.skill.instructions || listing.description;
    throw new EddError('UNKNOWN_SKILL', `There is no skill named ${JSON.stringify(name)}.`, {
      hint: didYouMean(
        String(name),
        catalogue.map((known) => known.name),
      ),
    });
  }

  return declareCatalogue(catalogue).map((declaration) => ({
    ...declaration,
    run:
      declaration.name === LOAD_SKILL
        ? loadSkill
        : (args, signal) => callSkill(find(declaration.name) as Listing, args, signal),
  }));
}
