import { join } from 'node:path';
import { EddError } from '../../core/errors.ts';
import { isFile, readBytes, readText } from '../../core/files.ts';
import { prettyJson } from '../../core/json.ts';
import { resolveInside } from '../../core/paths.ts';
import type { CaseKind } from '../../evalsets/case.ts';
import type { CaseInput } from '../../evalsets/form.ts';
import { configPathOf, defaultConfig } from '../../evalsets/write.ts';
import type { Files } from '../../skills/design/write-files.ts';
import type { SkillsState } from '../../skills/state.ts';
import { planAdditions } from '../evalset-additions.ts';
import { writeToProject } from '../scaffold/create.ts';
import type { Stage } from './stage.ts';

/** A file of the user's, by absolute path. `before` is absent for a new one. */
export interface Change {
  file: string;
  before?: string;
  after: string;
}

/** Cases that the model wrote, and the user's evalset that they are to join. */
export interface Addition {
  kind: CaseKind;
  file: string;
  cases: CaseInput[];
}

function textOf(file: string): string | undefined {
  return isFile(file) ? readText(file) : undefined;
}

function editedMeanwhile(file: string): EddError {
  return new EddError('CHANGED_MEANWHILE', 'This file changed during the run, so nothing was written.', {
    file,
    hint: 'Run the command again.',
  });
}

function skillChanges(stage: Stage): Change[] {
  return stage.files().flatMap((path) => {
    const original = stage.original.get(path);
    if (original?.equals(readBytes(join(stage.path, path)))) return [];
    const file = resolveInside(stage.home, path);
    if (isFile(file) && !original?.equals(readBytes(file))) throw editedMeanwhile(file);
    return { file, before: textOf(file), after: stage.read(path) as string };
  });
}

function evalsetChanges(skill: string, { kind, file, cases }: Addition): Change[] {
  const config = configPathOf(file);
  const files: Files = planAdditions(file, skill, cases);
  if (cases.length > 0 && !isFile(file) && !isFile(config)) files[config] = prettyJson(defaultConfig(kind));
  return Object.entries(files).map(([path, after]) => ({ file: path, before: textOf(path), after }));
}

/** What adopting the draft would do to the user's files. */
export function changesOf(stage: Stage, skill: string, additions: readonly Addition[]): Change[] {
  return [...skillChanges(stage), ...additions.flatMap((addition) => evalsetChanges(skill, addition))];
}

/** Makes all of the changes or none. Resolves to the files written. */
export function applyChanges(state: SkillsState, changes: readonly Change[]): Promise<string[]> {
  return writeToProject(state, () => {
    const edited = changes.find(({ file, before }) => textOf(file) !== before);
    if (edited) throw editedMeanwhile(edited.file);
    return Object.fromEntries(changes.map(({ file, after }) => [file, after]));
  });
}
