import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isEddError } from '../../core/errors.ts';
import { fileError, isFile, readBytes, writeAtomic } from '../../core/files.ts';
import { realPath } from '../../core/paths.ts';

/** Text by path. */
export type Files = Record<string, string>;

/** A file, or a new folder with all that is in it, made ready beside its place. */
interface Move {
  ready: string;
  /** The file that it replaces. */
  before?: Buffer;
}

export function filesUnder(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [join(folder, path), text]));
}

/** The outermost of a path and its folders that writing it would create. */
function firstMissing(path: string): string {
  return existsSync(dirname(path)) ? path : firstMissing(dirname(path));
}

function writing(file: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    throw fileError('write', file, isEddError(error) ? error.cause : error);
  }
}

/** Moves the last first, so that a skill comes after its evalsets. If one fails, the others are undone. */
function moveAll(moves: Map<string, Move>): void {
  const undo: (() => void)[] = [];
  try {
    for (const [place, { ready, before }] of [...moves].reverse()) {
      writing(place, () => renameSync(ready, place));
      undo.push(() => (before ? writeAtomic(place, before) : rmSync(place, { recursive: true })));
    }
  } catch (error) {
    for (const step of undo) step();
    throw error;
  }
}

/**
 * Writes all of `files`, or leaves everything as it was. Nothing changes until all are on the disk, and a new
 * folder appears whole. A file that exists keeps its mode and its Windows line ends.
 */
export function writeFiles(files: Files): void {
  const scratchName = `.${randomUUID().slice(0, 8)}.tmp`;
  const scratches = new Set<string>();
  const moves = new Map<string, Move>();
  try {
    for (const [path, text] of Object.entries(files)) {
      const file = realPath(path);
      const place = firstMissing(file);
      const scratch = join(dirname(place), scratchName);
      // No walk enters a folder named .edd, so what a killed process leaves is never taken for the user's.
      const aside = (target: string): string => join(scratch, '.edd', relative(dirname(place), target));
      const before = isFile(file) ? readBytes(file) : undefined;
      scratches.add(scratch);
      writing(path, () => {
        writeAtomic(aside(file), before?.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
        if (before) chmodSync(aside(file), statSync(file).mode);
      });
      moves.set(place, { ready: aside(place), before });
    }
    moveAll(moves);
  } finally {
    for (const scratch of scratches) if (existsSync(scratch)) rmSync(scratch, { recursive: true });
  }
}
