import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf, EddError, messageOf } from './errors.ts';
import { requireLazily } from './package.ts';
import { realPath } from './paths.ts';

const MAX_FILE_MIB = 256;

const SYSTEM_CAUSES: Record<string, string> = {
  ENOENT: 'it does not exist',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of its path is not a folder',
  EACCES: 'permission is denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
};

/** Says in plain words why a file could not be read or written. */
export function fileError(action: 'read' | 'write', file: string, cause: unknown): EddError {
  const reason = SYSTEM_CAUSES[codeOf(cause) ?? ''] ?? messageOf(cause);
  const code = action === 'read' ? 'FILE_UNREADABLE' : 'FILE_UNWRITABLE';
  return new EddError(code, `Cannot ${action} ${basename(file)}: ${reason}.`, {
    file,
    cause,
    incomplete: action === 'write',
  });
}

export function readBytes(file: string): Buffer {
  try {
    if (statSync(file).size > MAX_FILE_MIB * 2 ** 20) throw new Error(`it is over ${MAX_FILE_MIB} MiB`);
    return readFileSync(file);
  } catch (error) {
    throw fileError('read', file, error);
  }
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A user's text file, without its byte-order mark and with `\n` line ends. */
export function readText(file: string): string {
  const bytes = readBytes(file);
  try {
    return utf8.decode(bytes).replaceAll('\r\n', '\n');
  } catch (cause) {
    throw new EddError('FILE_NOT_UTF8', 'The file is not UTF-8 text.', {
      file,
      hint: 'Save it as UTF-8.',
      cause,
    });
  }
}

/**
 * Replaces a file in one step: readers, and a crash, find the old content or the new, never a part.
 * `durable: false` skips the wait for the disk, for files that can be made again.
 */
export function writeAtomic(file: string, content: string | Uint8Array, { durable = true } = {}): void {
  const target = realPath(file);
  const draft = join(dirname(target), `.${basename(target)}.${randomUUID().slice(0, 8)}.tmp`);
  try {
    mkdirSync(dirname(target), { recursive: true });
    const descriptor = openSync(draft, 'wx', statSync(target, { throwIfNoEntry: false })?.mode);
    try {
      writeFileSync(descriptor, content);
      if (durable) fsyncSync(descriptor);
      renameSync(draft, target);
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    throw fileError('write', file, error);
  }
}

/** Runs a read-modify-write of `file` while no other edd process does. A dead holder's lock expires. */
export async function withLock<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  const { lock }: typeof import('proper-lockfile') = requireLazily('proper-lockfile');
  const retries = { retries: 300, minTimeout: 10, maxTimeout: 100, randomize: true };
  const release = await lock(file, { realpath: false, stale: 5000, retries }).catch((error: unknown) => {
    throw fileError('write', file, error);
  });
  try {
    return await work();
  } finally {
    await release();
  }
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // A path through a file, a link that loops or a folder that may not be entered holds nothing for edd.
    return undefined;
  }
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}
