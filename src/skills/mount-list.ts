// skills.json: what is mounted, for other tools to read.
import { join } from 'node:path';
import { readJson } from '../core/documents.ts';
import { EddError } from '../core/errors.ts';
import { isFile, writeAtomic } from '../core/files.ts';
import { isRecord, prettyJson } from '../core/json.ts';
import { portablePath } from '../core/paths.ts';
import type { Project } from '../core/project.ts';
import { MOUNT_FILE } from './layout.ts';
import type { SkillsState } from './state.ts';

/** The file as it stands. One of that name with no `entries` belongs to another tool, and is refused. */
export function readMountList({ root }: Project): Record<string, unknown> {
  const file = join(root, MOUNT_FILE);
  if (!isFile(file)) return {};
  const { value } = readJson(file);
  if (isRecord(value) && Array.isArray(value.entries)) return value;
  throw new EddError(
    'FOREIGN_MOUNT_FILE',
    'edd lists the mounted skills in this file, but it holds something else.',
    {
      file,
      hint: "Move it, or keep edd's project in a folder of its own.",
    },
  );
}

export function writeMountList(state: SkillsState, existing: Record<string, unknown>): void {
  const { root } = state.project;
  const entries = state.mounted().map((skill) => {
    const { tier, provisional } = state.standing(skill);
    return { name: skill.name, path: portablePath(root, skill.path), tier, provisional };
  });
  writeAtomic(join(root, MOUNT_FILE), prettyJson({ version: 1, ...existing, entries }));
}

/** The folder that the file gives for each skill. Undefined if there is no such file, as when git ignores it. */
export function listedPaths(project: Project): Map<unknown, unknown> | undefined {
  const entries = readMountList(project).entries as Record<string, unknown>[] | undefined;
  return entries && new Map(entries.map((entry) => [entry?.name, entry?.path]));
}
