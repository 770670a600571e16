// One skill's copy in a client's folder, and the marker that says which of its files edd put there.
import { existsSync, lstatSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { readJson } from '../core/documents.ts';
import { isFile, isFolder, writeAtomic } from '../core/files.ts';
import { hash } from '../core/hash.ts';
import { prettyJson } from '../core/json.ts';
import { portablePath, realPath } from '../core/paths.ts';
import { walkFiles } from '../core/walk.ts';
import { hashFile } from '../skills/fingerprint.ts';
import { MOUNT_MARKER } from '../skills/layout.ts';
import { writeCopy } from '../skills/snapshot.ts';

/** What a copy should hold, by relative path: a file to copy, or generated text. */
export type CopyFiles = Map<string, { from: string } | { text: string }>;

const Marker = z.object({
  version: z.literal(1),
  /** As seen from the copy, so that it holds in every checkout. */
  project: z.string(),
  files: z.record(z.string(), z.string()),
});
type Hashes = Record<string, string>;

function readMarker(copy: string): z.output<typeof Marker> | undefined {
  try {
    return Marker.parse(readJson(join(copy, MOUNT_MARKER)).value);
  } catch {
    // With no marker that it can read, edd cannot know the folder to be its own.
    return undefined;
  }
}

/** The files that this project put in `copy`, or undefined if it is not this project's copy. */
export function recordedFiles(copy: string, root: string): Hashes | undefined {
  const marker = realPath(copy) === copy ? readMarker(copy) : undefined;
  return marker?.project === portablePath(copy, root) ? marker.files : undefined;
}

/** Whether nothing is there, or only what tools leave behind. */
export function isVacant(copy: string): boolean {
  const entry = lstatSync(copy, { throwIfNoEntry: false });
  return !entry || (entry.isDirectory() && walkFiles(copy).length === 0);
}

export function hashesOf(files: CopyFiles): Hashes {
  return Object.fromEntries(
    [...files].map(([path, file]) => [path, 'from' in file ? hashFile(file.from) : hash(file.text)]),
  );
}

/** A file that someone added, changed or removed. One that is already as `wanted` was left by a run cut short. */
export function editedFile(copy: string, recorded: Hashes, wanted: Hashes): string | undefined {
  const present = walkFiles(copy).filter((path) => path !== MOUNT_MARKER);
  return [...new Set([...present, ...Object.keys(recorded), ...Object.keys(wanted)])].find((path) => {
    const file = join(copy, path);
    // A link, or a path in the marker with `..` in it, would lead a write out of the copy.
    if (portablePath(copy, realPath(file)) !== path || path.startsWith('../')) return true;
    const actual = isFile(file) ? hashFile(file) : undefined;
    return actual !== recorded[path] && actual !== wanted[path];
  });
}

function removeFile(copy: string, path: string): void {
  rmSync(join(copy, path), { force: true });
  let folder = dirname(join(copy, path));
  for (
    ;
    folder !== dirname(copy) && isFolder(folder) && readdirSync(folder).length === 0;
    folder = dirname(folder)
  )
    rmdirSync(folder);
}

/** Makes `copy` hold `files` in place of those recorded. */
export function writeFiles(copy: string, root: string, recorded: Hashes, files: CopyFiles): void {
  const mark = (hashes: Hashes): void =>
    writeAtomic(
      join(copy, MOUNT_MARKER),
      prettyJson({ version: 1, project: portablePath(copy, root), files: hashes }),
    );
  // Marked first, so that a part of a copy is never taken for a skill of the user's.
  if (!existsSync(join(copy, MOUNT_MARKER))) mark({});
  for (const path of Object.keys(recorded)) if (!files.has(path)) removeFile(copy, path);
  for (const [path, file] of files) {
    if ('from' in file) writeCopy(file.from, join(copy, path));
    else writeAtomic(join(copy, path), file.text, { durable: false });
  }
  mark(hashesOf(files));
}

export function removeFiles(copy: string, recorded: Hashes): void {
  for (const path of [...Object.keys(recorded), MOUNT_MARKER]) removeFile(copy, path);
}
