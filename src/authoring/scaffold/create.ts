import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { EddError } from '../../core/errors.ts';
import { isFolder, withLock } from '../../core/files.ts';
import { resolveInside } from '../../core/paths.ts';
import { readFolder } from '../../core/walk.ts';
import type { CaseKind } from '../../evalsets/case.ts';
import { requireName } from '../../skills/design/standard.ts';
import { type Files, filesUnder, writeFiles } from '../../skills/design/write-files.ts';
import { SkillsState } from '../../skills/state.ts';
import { evalsetFiles, evalsetName } from './evalset-files.ts';
import type { Scaffold } from './skill-files.ts';

/** The folder of the skill of this name, or where a new one goes. */
export function placeOf(state: SkillsState, name: string): string {
  if (state.find(requireName(name)) || existsSync(state.file)) return state.resolve(name).path;
  return join(state.project.root, 'skills', name);
}

export function isTaken(path: string): boolean {
  return existsSync(path) && !(isFolder(path) && readFolder(path).length === 0);
}

/** A scaffold's files by absolute path. Evalsets that were written ahead of their skill are left alone. */
export function planScaffold(state: SkillsState, { name, files, cases }: Scaffold): Files {
  const path = placeOf(state, name);
  if (isTaken(path)) {
    throw new EddError('SKILL_EXISTS', `"${name}" already exists.`, {
      file: path,
      hint: `Choose another name. To apply a changed design.json, run: edd generate ${name}`,
    });
  }
  for (const file of Object.keys(files)) resolveInside(path, file);
  const folder = join(state.project.root, 'evalsets', name);
  const evalsets = Object.entries(cases)
    .filter(([kind]) => !existsSync(join(folder, evalsetName(kind as CaseKind))))
    .flatMap(([kind, list]) => Object.entries(filesUnder(folder, evalsetFiles(name, kind as CaseKind, list))))
    .filter(([file]) => !existsSync(file));
  return { ...filesUnder(path, files), ...Object.fromEntries(evalsets) };
}

/**
 * Writes what `plan` returns, and the state file if there is none. `plan` sees the project as it is once
 * no other edd is writing to it. Resolves to the files written.
 */
export async function writeToProject(
  state: SkillsState,
  plan: (current: SkillsState) => Files,
): Promise<string[]> {
  let files: Files = {};
  const write = (current: SkillsState): void => {
    files = plan(current);
    writeFiles(files);
  };
  if (existsSync(state.file)) {
    await withLock(state.file, () => write(new SkillsState(state.project)));
    return Object.keys(files);
  }
  await state.update((_records, current) => write(current));
  return [...Object.keys(files), state.file];
}

/** Writes a scaffold, all of it or nothing. It never overwrites a file. */
export async function createSkill(
  state: SkillsState,
  scaffold: Scaffold,
): Promise<{ path: string; files: string[] }> {
  const path = placeOf(state, scaffold.name);
  return { path, files: await writeToProject(state, (current) => planScaffold(current, scaffold)) };
}
