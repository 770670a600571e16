// Each tool has a folder of its own under .bench/, which holds that tool alone and so gives its installed size.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isFile, readText, writeAtomic } from '../../../src/core/files.ts';
import { packagePath, VERSION } from '../../../src/core/package.ts';

const VITEST = { vitest: '4', vite: '7' };

const PEERS = {
  promptfoo: { promptfoo: '0.126' },
  evalite: { evalite: '0.19', ...VITEST },
  'evalite-beta': { evalite: '^1.0.0-beta.16', ...VITEST },
};
export type PeerName = keyof typeof PEERS;
export const PEER_NAMES = Object.keys(PEERS) as PeerName[];

/** In .bench/ itself, where every peer finds them. This better-sqlite3 comes compiled, and keeps the beta's cache. */
const SHARED = { node: '24', ai: '6', '@ai-sdk/google': '3', 'better-sqlite3': '13' };

export function folderOf(tool: PeerName | 'edd'): string {
  return packagePath('.bench', tool);
}

export const PEER_NODE = packagePath('.bench', 'node_modules', 'node', 'bin', 'node');

function npm(folder: string, ...args: string[]): void {
  execFileSync('npm', [...args, '--loglevel=error'], { cwd: folder, stdio: ['ignore', 2, 2] });
}

function install(folder: string, dependencies: Record<string, string>, ...flags: string[]): void {
  const manifest = join(folder, 'package.json');
  const wanted = JSON.stringify({ private: true, type: 'module', dependencies });
  if (isFile(join(folder, 'node_modules', '.package-lock.json')) && readText(manifest) === wanted) return;
  writeAtomic(manifest, wanted);
  npm(folder, 'install', '--no-audit', '--no-fund', ...flags);
}

export function installPeers(): void {
  install(packagePath('.bench'), SHARED);
  // Their scripts only compile or download parts that these runs do not use.
  for (const name of PEER_NAMES) install(folderOf(name), PEERS[name], '--ignore-scripts');
}

/** From the packed tarball, into an empty folder. */
export function installEdd(): void {
  const folder = folderOf('edd');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  npm(packagePath(), 'pack', '--pack-destination', folder);
  install(folder, { 'edd-agent-tools': `file:edd-agent-tools-${VERSION}.tgz` });
}

export function peerVersions(): string[] {
  return PEER_NAMES.map((peer) => {
    const [name = ''] = Object.keys(PEERS[peer]);
    return `${name} ${JSON.parse(readText(join(folderOf(peer), 'node_modules', name, 'package.json'))).version}`;
  });
}
