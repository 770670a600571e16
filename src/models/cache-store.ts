import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { memoize } from '../core/collections.ts';
import { codeOf, isEddError } from '../core/errors.ts';
import { fileError, isFolder } from '../core/files.ts';
import { redact } from '../core/secrets.ts';
import { readFolder } from '../core/walk.ts';
import type { ModelReply } from './model.ts';

// Each process appends to files of its own, named by the time and a random id, and no file is ever
// rewritten. So runs need no lock, branches merge without conflict, and a crash tears one line at most.
const FILE_NAME = /^(\d{13})-[0-9a-f]{8}\.jsonl$/;
const LINE_START = '{"version":1,"key":"';
const KEY_LENGTH = 32;
const MAX_FILE_BYTES = 8 * 2 ** 20;
const NEWLINE = 10;

export type StoredReply = Omit<ModelReply, 'usage'>;

/** By key: a line of this run, or where one of an earlier run stands. */
type Index = Map<string, string | { file: string; start: number; end: number }>;

export interface CacheStore {
  get(key: string): StoredReply | undefined;
  set(key: string, reply: StoredReply): void;
}

interface StoreSettings {
  folder: string;
  createFolder(): void;
  maxAgeMs: number;
  onNotice?: (message: string) => void;
}

function readOrEmpty(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    // Another run has just pruned it.
    if (codeOf(error) === 'ENOENT') return Buffer.alloc(0);
    throw fileError('read', file, error);
  }
}

function parseLine(line: string): StoredReply | undefined {
  try {
    const { reply } = JSON.parse(line);
    return typeof reply.message.text === 'string' && Array.isArray(reply.message.calls) ? reply : undefined;
  } catch {
    // A damaged entry is a miss.
    return undefined;
  }
}

export function openCacheStore({ folder, createFolder, maxAgeMs, onNotice }: StoreSettings): CacheStore {
  let index: Index | undefined;
  /** Only the files that had a hit stay in memory. */
  const contentOf = memoize(readOrEmpty);
  let output: { file: string; bytes: number } | undefined;
  let canWrite = true;

  function warn(action: string, error: unknown): void {
    const { message } = isEddError(error) ? error : fileError('write', folder, error);
    onNotice?.(`Could not ${action} the cache in ${folder}. ${message}`);
    canWrite = false;
  }

  function prune(file: string): void {
    try {
      if (canWrite) rmSync(file, { force: true });
    } catch (error) {
      warn('prune', error);
    }
  }

  function load(): Index {
    if (index) return index;
    const found: Index = new Map();
    const names = isFolder(folder) ? readFolder(folder).map(({ name }) => name) : [];
    // Oldest first, so that the latest reply to a request wins.
    for (const name of names.filter((name) => FILE_NAME.test(name)).sort()) {
      const file = join(folder, name);
      if (Date.now() - Number.parseInt(name, 10) > maxAgeMs) {
        prune(file);
        continue;
      }
      const bytes = readOrEmpty(file);
      for (
        let start = 0, end = bytes.indexOf(NEWLINE);
        end >= 0;
        start = end + 1, end = bytes.indexOf(NEWLINE, start)
      ) {
        const head = bytes.toString('latin1', start, start + LINE_START.length + KEY_LENGTH);
        if (head.startsWith(LINE_START)) found.set(head.slice(LINE_START.length), { file, start, end });
      }
    }
    index = found;
    return found;
  }

  function append(line: string): void {
    try {
      if (!output || output.bytes > MAX_FILE_BYTES) {
        createFolder();
        output = { file: join(folder, `${Date.now()}-${randomUUID().slice(0, 8)}.jsonl`), bytes: 0 };
      }
      appendFileSync(output.file, line);
      output.bytes += line.length;
    } catch (error) {
      warn('save replies to', error);
    }
  }

  return {
    get(key) {
      const entry = load().get(key);
      if (entry === undefined) return undefined;
      return parseLine(
        typeof entry === 'string' ? entry : contentOf(entry.file).toString('utf8', entry.start, entry.end),
      );
    },
    set(key, reply) {
      const line = `${LINE_START}${key}","reply":${JSON.stringify(reply)}}\n`;
      load().set(key, line);
      // A reply that quotes a key cannot be stored, and with the key hidden it would be another reply.
      if (canWrite && redact(line) === line) append(line);
    },
  };
}
