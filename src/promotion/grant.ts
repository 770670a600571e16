import { hashListing, type Listing } from '../agents/catalogue.ts';
import type { RunReport } from '../evals/results.ts';
import { OFFLINE } from '../models/ids.ts';
import type { SkillsState } from '../skills/state.ts';
import type { Hearing } from './candidate.ts';
import { figuresOf, neighbourHashes, type Snapshot } from './evidence.ts';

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
  const renewed: string[] = [];
  const state = await evaluator.state.update((records, current) => {
    for (const { skill, tier, figures } of candidates) {
      const { name } = skill;
      // Another promotion may have finished meanwhile.
      if (model === OFFLINE && hasModelEvidence(current, name)) continue;
      const evidence = {
        promoted_at: new Date().toISOString(),
        model,
        model_versions: own.model_versions,
        ...(snapshots.get(name) as Snapshot),
        listing: hashListing(catalogue.find((listing) => listing.name === name) as Listing),
        catalogue: neighbourHashes(catalogue, name),
        figures: { ...figuresOf(own, name), ...figures },
      };
      records[name] = { ...current.record(name), tier, evidence };
    }
    for (const { name } of neighbours?.skills ?? []) {
      const evidence = records[name]?.evidence;
      const passed = neighbours?.evalsets.every(({ skill, status }) => skill !== name || status === 'passed');
      if (!passed || evidence?.model !== model) continue;
      evidence.catalogue = neighbourHashes(catalogue, name);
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
