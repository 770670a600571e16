import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileError, isFile } from './files.ts';

/** Made by tools, never by a skill's author. */
const LITTER = new Set([
  '.git',
  '.edd',
  'node_modules',
  '__pycache__',
  '.pytest_cache',
  '.venv',
  '.DS_Store',
  'Thumbs.db',
]);
/** What `writeAtomic` leaves when it is killed. */
const UNFINISHED_WRITE = /^\..+\.[0-9a-f]{8}\.tmp$/;

export function isLitter(name: string): boolean {
  return LITTER.has(name) || UNFINISHED_WRITE.test(name);
}

/**
 * The files under `folder`, as sorted relative paths with forward slashes.
 * Links to files are listed; links to folders are not entered. `skip` prunes files and folders.
 */
export function walkFiles(
  folder: string,
  skip: (path: string, isFolder: boolean) => boolean = () => false,
): string[] {
  const files: string[] = [];
  const visit = (prefix: string): void => {
    for (const entry of readFolder(join(folder, prefix))) {
      const path = prefix + entry.name;
      if (isLitter(entry.name) || skip(path, entry.isDirectory())) continue;
      if (entry.isDirectory()) visit(`${path}/`);
      else if (entry.isFile() || isFile(join(folder, path))) files.push(path);
    }
  };
  visit('');
  return files.sort();
}

export function readFolder(folder: string): import('node:fs').Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw fileError('read', folder, error);
  }
}
