import { mkdirSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { EddError, type Problem } from '../core/errors.ts';
import { fileError, isFile, withLock } from '../core/files.ts';
import { isInside, realPath } from '../core/paths.ts';
import { readFolder } from '../core/walk.ts';
import { MOUNT_MARKER } from '../skills/layout.ts';
import type { SkillsState } from '../skills/state.ts';
import {
  type CopyFiles,
  editedFile,
  hashesOf,
  isVacant,
  recordedFiles,
  removeFiles,
  writeFiles,
} from './mount-copy.ts';
import { copyFiles } from './mount-files.ts';
import { openMounted } from './mounted.ts';

export interface MountedCopy {
  name: string;
  /** `source` is a skill that lives in the folder already. `kept` was left alone, for the `reason` given. */
  action: 'added' | 'updated' | 'unchanged' | 'removed' | 'source' | 'kept';
  reason?: string;
}

export interface MountReport {
  /** `failed` when a copy had to be kept as it was, so the folder is not in step. */
  status: 'passed' | 'failed';
  folder: string;
  skills: MountedCopy[];
  problems: Problem[];
}

const FOLDER_HINT = "Name a client's skills folder, such as .claude/skills.";

/** Brings one copy into step. With no `files`, that means removing it. */
function settle(copy: string, root: string, files?: CopyFiles): Omit<MountedCopy, 'name'> {
  const recorded = recordedFiles(copy, root);
  if (!recorded && !isVacant(copy)) {
    const owner = isFile(join(copy, MOUNT_MARKER))
      ? 'it was mounted from another project'
      : 'edd did not put it there';
    return { action: 'kept', reason: owner };
  }
  const wanted = hashesOf(files ?? new Map());
  const edited = recorded && editedFile(copy, recorded, wanted);
  if (edited) return { action: 'kept', reason: `${edited} was edited there` };
  if (!files) {
    removeFiles(copy, recorded ?? {});
    return { action: 'removed' };
  }
  if (isDeepStrictEqual(recorded, wanted)) return { action: 'unchanged' };
  writeFiles(copy, root, recorded ?? {}, files);
  return { action: recorded ? 'updated' : 'added' };
}

/** Copies inside a skill would change it. A repository that is one skill may still have a client's dot folder. */
function refuseInsideSkill(state: SkillsState, folder: string): void {
  const host = state.list().find(({ path }) => {
    const home = realPath(path);
    return isInside(home, folder) && !(home === state.project.root && relative(home, folder).startsWith('.'));
  });
  if (!host) return;
  throw new EddError('MOUNT_INSIDE_SKILL', `The folder is part of the skill ${host.name}.`, {
    file: folder,
    hint: FOLDER_HINT,
  });
}

/** Makes a coding client's skills folder hold the mounted skills, touching only what edd put there. */
export async function mountTo(state: SkillsState, to: string): Promise<MountReport> {
  const { root } = state.project;
  const folder = realPath(resolve(to));
  if (isFile(folder))
    throw new EddError('NOT_A_FOLDER', 'This is a file, not a folder.', { file: folder, hint: FOLDER_HINT });
  refuseInsideSkill(state, folder);
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw fileError('write', folder, error);
  }
  const { catalogue, codeOf, runner, problems } = await openMounted(state);
  runner.close();

  const skills = await withLock(join(folder, MOUNT_MARKER), async () => {
    const copies: MountedCopy[] = [];
    for (const listing of catalogue) {
      const name = basename(listing.name);
      const copy = join(folder, name);
      const home = realPath(listing.skill.path);
      if (realPath(copy) === home || dirname(home) === folder) copies.push({ name, action: 'source' });
      else
        copies.push({
          name,
          ...settle(copy, root, copyFiles(listing, (await codeOf(listing.skill)).path, copy)),
        });
    }
    const wanted = new Set(copies.map(({ name }) => name));
    const left = readFolder(folder).filter(
      ({ name }) => !wanted.has(name) && recordedFiles(join(folder, name), root),
    );
    return [...copies, ...left.map(({ name }) => ({ name, ...settle(join(folder, name), root) }))];
  });
  const status = skills.some(({ action }) => action === 'kept') ? 'failed' : 'passed';
  return { status, folder, skills, problems };
}
