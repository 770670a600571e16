import { chmodSync, existsSync, mkdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { codeOf } from '../core/errors.ts';
import { fileError, isFile, isFolder, readBytes, writeAtomic } from '../core/files.ts';
import { hash } from '../core/hash.ts';
import { isInside, realPath } from '../core/paths.ts';
import { dataDir } from '../core/project.ts';
import { ownFiles } from './fingerprint.ts';
import type { Skill } from './skill.ts';

export interface Snapshot {
  /** The copy of the skill's folder. */
  path: string;
  /** Each copy's path, by its source's. */
  copies: Map<string, string>;
}

/** The deepest folder that holds all of `paths`, at or above `start`. */
export function commonFolder(start: string, paths: readonly string[]): string {
  const holdsAll = paths.every((path) => isInside(start, path));
  return holdsAll || dirname(start) === start ? start : commonFolder(dirname(start), paths);
}

/** Writes a file with its source's permissions, since a skill's scripts may be run directly. */
export function writeCopy(source: string, copy: string, content: Uint8Array = readBytes(source)): void {
  if (!isFile(copy) || !readBytes(copy).equals(content)) writeAtomic(copy, content, { durable: false });
  chmodSync(copy, statSync(source).mode | 0o600);
}

/** Lets code in the copy of `folder` find the packages that it finds in its own place. */
function linkPackages(folder: string, base: string, copyOf: (path: string) => string): void {
  const packages = join(folder, 'node_modules');
  const link = copyOf(packages);
  try {
    if (isFolder(packages) && !existsSync(link)) symlinkSync(packages, link, 'junction');
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw fileError('write', link, error);
  }
  if (folder !== base && dirname(folder) !== folder) linkPackages(dirname(folder), base, copyOf);
}

/**
 * Copies a skill's own files, and so none of its evalsets or secrets, to a folder under `.edd/` that is
 * named for their content. `imports` are further files, which keep their places relative to the skill.
 */
export function snapshotSkill(skill: Skill, imports: readonly string[] = []): Snapshot {
  const home = realPath(skill.path);
  const sources = [...new Set([...ownFiles(skill).map((file) => join(home, file)), ...imports])].sort();
  const base = commonFolder(skill.project.root, [home, ...imports]);
  const contents = new Map(sources.map((source) => [source, readBytes(source)]));
  const listing = [...contents].map(([source, content]) => [relative(base, source), hash(content)]);
  const folder = dataDir(skill.project, 'snapshots', hash(JSON.stringify(listing)));
  const copyOf = (path: string): string => join(folder, relative(base, path));

  mkdirSync(copyOf(home), { recursive: true });
  for (const [source, content] of contents) writeCopy(source, copyOf(source), content);
  for (const place of new Set([home, ...imports.map(dirname)])) linkPackages(place, base, copyOf);
  return { path: copyOf(home), copies: new Map(sources.map((source) => [source, copyOf(source)])) };
}
