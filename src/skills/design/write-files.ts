import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFile, readBytes, writeAtomic } from '../../core/files.ts';

/** Text by path. */
export type Files = Record<string, string>;

export function filesUnder(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [join(folder, path), text]));
}

/** The outermost of a path and its folders that writing it would create. */
function firstMissing(path: string): string {
  return existsSync(dirname(path)) ? path : firstMissing(dirname(path));
}

/** Writes all of `files`, or leaves everything as it was. A file that has Windows line ends keeps them. */
export function writeFiles(files: Files): void {
  const undo: (() => void)[] = [];
  try {
    for (const [file, text] of Object.entries(files)) {
      const before = isFile(file) ? readBytes(file) : undefined;
      const created = firstMissing(file);
      if (!existsSync(created)) {
        undo.push(() => existsSync(created) && rmSync(created, { recursive: true }));
      }
      writeAtomic(file, before?.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
      if (before) undo.push(() => writeAtomic(file, before));
    }
  } catch (error) {
    for (const step of undo.reverse()) step();
    throw error;
  }
}
