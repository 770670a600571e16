import { join } from 'node:path';
import { memoize } from '../core/collections.ts';
import { EddError } from '../core/errors.ts';
import { isFile } from '../core/files.ts';
import { STATE_FILE } from '../core/project.ts';
import { hashFile } from './fingerprint.ts';
import { compile } from './host/compile.ts';
import type { SkillCode } from './invoke.ts';
import { LAYOUT } from './layout.ts';
import type { Skill } from './skill.ts';
import { snapshotSkill } from './snapshot.ts';
import { standingOf } from './standing.ts';
import { readStateFile, type SkillRecord } from './state-file.ts';

export async function pinSkill(skill: Skill, record: SkillRecord | undefined): Promise<SkillCode> {
  const { name, kind, project } = skill;
  const own = snapshotSkill(skill);
  // The files that it imports get a second copy, so that the first holds only what agents may read.
  const source =
    kind === 'function' ? snapshotSkill(skill, (await compile(skill.entryFile, project)).inputs) : own;
  const entry = join(source.path, LAYOUT.entry);
  const { inputs: _, ...code } =
    kind === 'function' ? await compile(entry, project) : { module: entry, inputs: [] };

  // The evidence is checked once the copies exist, and they against the files: no edit fits in between.
  const stale = standingOf(skill, record).status === 'stale';
  if (stale || [...own.copies, ...source.copies].some(([file, copy]) => hashFile(file) !== hashFile(copy))) {
    throw new EddError('SKILL_STALE', `${name} has changed since it was promoted.`, {
      file: skill.path,
      hint: `Undo the change, or run: edd promote ${name}`,
    });
  }
  return { ...code, name, path: own.path };
}

export function notMountedError(name: string): EddError {
  return new EddError('NOT_MOUNTED', `${name} is not among the mounted skills, so it cannot be called.`, {
    hint: `Run: edd promote ${name}`,
  });
}

/**
 * Freezes skills as they were promoted, assets and scripts included, so that later edits do not reach a
 * running server. Resolves to the `codeOf` of `createSkillRunner`, which refuses any other skill.
 * An instruction skill is pinned too, for its `path`.
 */
export async function pinSkills(skills: readonly Skill[]): Promise<(skill: Skill) => Promise<SkillCode>> {
  const recordsIn = memoize((file: string) => (isFile(file) ? readStateFile(file).skills : {}));
  const codes = await Promise.all(
    skills.map((skill) => pinSkill(skill, recordsIn(join(skill.project.root, STATE_FILE))[skill.name])),
  );
  const pinned = new Map(codes.map((code) => [code.name, code]));
  return async ({ name }) => {
    const code = pinned.get(name);
    if (code) return code;
    throw notMountedError(name);
  };
}
