import { hashFiles, hashSkill } from '../../src/skills/fingerprint.ts';
import { compile } from '../../src/skills/host/compile.ts';
import { SkillsState } from '../../src/skills/state.ts';

/** Gives each skill tier 1 with evidence of its files as they are, for tests of what comes after promotion. */
export async function promoteAll(root: string) {
  const state = new SkillsState(root);
  const records = {};
  for (const skill of state.list()) {
    const inputs = skill.kind === 'function' ? (await compile(skill.entryFile, state.project)).inputs : [];
    const evidence = {
      promoted_at: new Date(0).toISOString(),
      model: 'offline',
      model_versions: [],
      skill: hashSkill(skill),
      imports: hashFiles(skill.path, inputs),
      evalsets: {},
      listing: '',
      catalogue: '',
      figures: {},
    };
    Object.assign(records, { [skill.name]: { tier: 1, evidence } });
  }
  return state.update((stored) => void Object.assign(stored, records));
}
