// How `edd agent` finds the project's running server.
import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readJson } from '../core/documents.ts';
import { isFile, writeAtomic } from '../core/files.ts';
import { prettyJson } from '../core/json.ts';
import { dataDir, type Project } from '../core/project.ts';

export interface ServerAddress {
  version: 1;
  url: string;
  pid: number;
  /** Only one that the server made, and that ends with it. */
  token?: string;
}

const fileOf = (project: Project): string => join(dataDir(project), 'server.json');

/** Undefined too when the server that wrote it has died, since anything may have its port by now. */
export function readAddress(project: Project): ServerAddress | undefined {
  const file = fileOf(project);
  if (!isFile(file)) return undefined;
  try {
    const address = readJson(file).value as ServerAddress;
    process.kill(address.pid, 0);
    return address;
  } catch {
    return undefined;
  }
}

/** Returns how to take it back. */
export function publishAddress(project: Project, url: string, token?: string): () => void {
  const file = fileOf(project);
  // A replaced file keeps its mode, so the token is never readable by others.
  writeAtomic(file, '', { durable: false });
  chmodSync(file, 0o600);
  writeAtomic(file, prettyJson({ version: 1, url, pid: process.pid, token } satisfies ServerAddress), {
    durable: false,
  });
  return () => {
    if (readAddress(project)?.pid === process.pid) rmSync(file, { force: true });
  };
}
