import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileError } from '../../core/files.ts';
import { realPath } from '../../core/paths.ts';

const open = new Set<string>();

export function removeScratch(folder: string): void {
  open.delete(folder);
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
  } catch {
    // A command made part of it read-only. That changes no verdict, and the system clears its own temp folder.
  }
}

process.on('exit', () => open.forEach(removeScratch));

/** A fresh private folder outside the project. It is removed when edd exits, if not before. */
export function makeScratch(): string {
  try {
    const folder = realPath(mkdtempSync(join(tmpdir(), 'edd-')));
    open.add(folder);
    return folder;
  } catch (error) {
    throw fileError('write', tmpdir(), error);
  }
}
