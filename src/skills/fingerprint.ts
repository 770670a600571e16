import { basename, join, resolve } from 'node:path';
import { isFile, readBytes } from '../core/files.ts';
import { hash } from '../core/hash.ts';
import { isInside, portablePath } from '../core/paths.ts';
import { CONFIG_FILE, STATE_FILE } from '../core/project.ts';
import { shareableFiles } from '../core/shareable.ts';
import { EVALSET_FOLDERS, MOUNT_FILE } from './layout.ts';
import type { Skill } from './skill.ts';

/** Where a repository is itself one skill, these lie in the skill's folder without being part of it. */
const PROJECT_FILES = new Set([
  STATE_FILE,
  CONFIG_FILE,
  MOUNT_FILE,
  'evalsets',
  'edd-report.html',
  '.gitignore',
  '.agents',
  '.claude',
  '.gemini',
  '.github',
]);
const AGENT_FILE = /^agents\/[^/]+\.(toml|evalset\.json)$/;

/** Line ends and a byte-order mark aside, so that a checkout on Windows keeps its evidence. A missing file has a hash too. */
export function hashFile(file: string): string {
  if (!isFile(file)) return 'missing';
  return hash(
    Buffer.from(
      readBytes(file)
        .toString('latin1')
        .replace(/^\xEF\xBB\xBF/, '')
        .replaceAll('\r\n', '\n'),
      'latin1',
    ),
  );
}

/** Hashes by path relative to `base`, in a stable order. */
export function hashFiles(base: string, files: Iterable<string>): Record<string, string> {
  return Object.fromEntries(
    [...new Set(files)].sort().map((file) => [portablePath(base, file), hashFile(file)]),
  );
}

/** The recorded paths whose files now differ. */
export function changedFiles(base: string, recorded: Record<string, string>): string[] {
  return Object.keys(recorded).filter((path) => hashFile(resolve(base, path)) !== recorded[path]);
}

function isPartOf(skill: Skill, file: string): boolean {
  const [top = ''] = file.split('/');
  if (EVALSET_FOLDERS.includes(top)) return false;
  const { root, config } = skill.project;
  if (!isInside(skill.path, root)) return true;
  const isCache =
    config.cache_dir !== undefined && isInside(resolve(root, config.cache_dir), join(skill.path, file));
  return !(PROJECT_FILES.has(top) || AGENT_FILE.test(file) || isCache);
}

/** The files that make up a skill, relative to it: no evalsets, no secrets, nothing that git ignores. */
export function ownFiles(skill: Skill): string[] {
  const files = shareableFiles(skill.path).filter((file) => isPartOf(skill, file));
  // Agents get its SKILL.md even when that is a link, or ignored.
  const document = skill.documentFile && basename(skill.documentFile);
  return !document || files.includes(document) ? files : [document, ...files].sort();
}

export function hashSkill(skill: Skill): string {
  return hash(
    JSON.stringify(ownFiles(skill).map((file) => [file.normalize('NFC'), hashFile(join(skill.path, file))])),
  );
}

/** Whether an absolute path would be one of `ownFiles`, as far as its place tells. It need not exist. */
export function liesIn(skill: Skill, file: string): boolean {
  return isInside(skill.path, file) && isPartOf(skill, portablePath(skill.path, file));
}
