import { hashListing } from '../agents/catalogue.ts';
import { hash } from '../core/hash.ts';
import type { RunReport } from '../evals/results.ts';
import { OFFLINE } from '../models/ids.ts';
import type { SkillsState } from '../skills/state.ts';
import type { Hearing } from './candidate.ts';
import { figuresOf, type Snapshot } from './evidence.ts';

/**
 * Writes the candidates' tiers and evidence. The neighbours whose triggers passed among them
 * have that part of their own evidence renewed.
 */
export async function grant(
  { evaluator, candidates, catalogue }: Hearing,
  { own, neighbours }: { own: RunReport; neighbours?: RunReport },
  snapshots: ReadonlyMap<string, Snapshot>,
): Promise<{ state: SkillsState; renewed: string[] }> {
  const model = evaluator.models.id;
  const listings = Object.fromEntries(catalogue.map((listing) => [listing.name, hashListing(listing)]));
  const among = hash(JSON.stringify(listings));
  const renewed: string[] = [];
  const state = await evaluator.state.update((records, current, catalogues) => {
    catalogues[among] = listings;
    for (const { skill, tier, figures } of candidates) {
      const { name } = skill;
      // Another promotion may have finished meanwhile.
      if (model === OFFLINE && hasModelEvidence(current, name)) continue;
      const evidence = {
        promoted_at: new Date().toISOString(),
        model,
        model_versions: own.model_versions,
        ...(snapshots.get(name) as Snapshot),
        listing: listings[name] as string,
        catalogue: among,
        figures: { ...figuresOf(own, name), ...figures },
      };
      records[name] = { ...current.record(name), tier, evidence };
    }
    for (const { name } of neighbours?.skills ?? []) {
      const evidence = records[name]?.evidence;
      const passed = neighbours?.evalsets.every(({ skill, status }) => skill !== name || status === 'passed');
      if (!passed || evidence?.model !== model) continue;
      evidence.catalogue = among;
      renewed.push(name);
    }
  });
  return { state, renewed };
}

/** Whether a skill is mounted on evidence that a model gave. Offline evidence never replaces that. */
export function hasModelEvidence(state: SkillsState, name: string): boolean {
  const skill = state.find(name);
  const standing = skill && state.standing(skill);
  return standing?.status === 'promoted' && !standing.provisional;
}
