// Where journals are kept, and how their lines are read without holding a whole file in memory.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { fileError, isFolder } from '../core/files.ts';
import { isRecord } from '../core/json.ts';
import type { Project } from '../core/project.ts';
import { readFolder } from '../core/walk.ts';
import type { CaseResult, RunFooter, RunHeader, RunReport } from './results.ts';

/** Repeated in the last line, so that a history can be listed without reading any case. */
export type RunTotals = Pick<RunReport, 'status' | 'summary' | 'skills'>;

export type JournalLine =
  { header: RunHeader } | { case: CaseResult } | { footer: RunFooter; totals: RunTotals };

const EXTENSION = '.jsonl';
const CHUNK_BYTES = 2 ** 16;

const runsFolder = (project: Pick<Project, 'root'>): string => join(project.root, '.edd', 'runs');

export function journalFile(project: Pick<Project, 'root'>, id: string): string {
  return join(runsFolder(project), id + EXTENSION);
}

/** Newest first. */
export function runIds(project: Pick<Project, 'root'>): string[] {
  const folder = runsFolder(project);
  return (isFolder(folder) ? readFolder(folder) : [])
    .filter((entry) => entry.isFile() && entry.name.endsWith(EXTENSION))
    .map((entry) => entry.name.slice(0, -EXTENSION.length))
    .sort()
    .reverse();
}

/** Undefined for a line that a crash tore. */
function parseLine(text: string): JournalLine | undefined {
  try {
    const line: unknown = JSON.parse(text);
    return isRecord(line) ? (line as JournalLine) : undefined;
  } catch {
    return undefined;
  }
}

function* chunks(file: string, direction: 'forwards' | 'backwards'): Generator<Buffer> {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const { size } = fstatSync(descriptor);
    for (let done = 0; done < size; done += CHUNK_BYTES) {
      const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, size - done));
      readSync(descriptor, chunk, { position: direction === 'forwards' ? done : size - done - chunk.length });
      yield chunk;
    }
  } catch (error) {
    throw fileError('read', file, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function* journalLines(file: string): Generator<JournalLine | undefined> {
  const decoder = new TextDecoder();
  let open = '';
  for (const chunk of chunks(file, 'forwards')) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = open + lines[0];
    open = lines.pop() as string;
    for (const line of lines) yield parseLine(line);
  }
  if (open) yield parseLine(open);
}

export function lastLine(file: string): JournalLine | undefined {
  const parts: Buffer[] = [];
  for (const chunk of chunks(file, 'backwards')) {
    // The file's final line end closes the last line; it does not start one.
    const start = chunk.lastIndexOf('\n', parts.length === 0 ? -2 : -1) + 1;
    parts.unshift(chunk.subarray(start));
    if (start > 0) break;
  }
  return parseLine(Buffer.concat(parts).toString());
}
