import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import glob from 'fast-glob';
import { readText } from '../../../src/core/files.ts';
import type { Suite } from '../bench.ts';
import { folderOf, PEER_NAMES, type PeerName } from '../peers/install.ts';

const MAX_MIB = 200;

/** Both the files' bytes and the blocks that they take, which is what `du` shows. */
function installed(tool: PeerName | 'edd'): { diskMib: number; text: string } {
  const cwd = join(folderOf(tool), 'node_modules');
  const paths = glob.sync('**', {
    cwd,
    dot: true,
    onlyFiles: false,
    followSymbolicLinks: false,
    absolute: true,
  });
  const entries = paths.map((path) => lstatSync(path));
  const mib = entries.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0) / 2 ** 20;
  // A hard link's blocks count once.
  const blocks = new Map(entries.map(({ ino, blocks }) => [ino, blocks]));
  const diskMib = [...blocks.values()].reduce((sum, each) => sum + each, 0) / 2048;
  const packages = Object.keys(JSON.parse(readText(join(cwd, '.package-lock.json'))).packages).length;
  return {
    diskMib,
    text: `${Math.round(diskMib)} MiB on disk (${Math.round(mib)} in files), ${packages} packages`,
  };
}

export const size: Suite = async function* (bench) {
  const bin = join(folderOf('edd'), 'node_modules', '.bin', 'edd');
  const project = bench.project({});
  await project.run([bin, 'init'], /wrote/);
  await project.run([bin, 'eval', '--model', 'offline'], /PASSED/);
  const compiled = glob.sync('**/binding.gyp', { cwd: folderOf('edd') });

  const edd = installed('edd');
  const peers = (bench.peers ? PEER_NAMES : []).map((name) => ({ name, ...installed(name) }));
  peers.sort((a, b) => a.diskMib - b.diskMib);
  yield {
    work: 'installed size',
    edd: edd.text,
    peers: peers.map(({ name, text }) => `${name}: ${text}`),
    ratio: peers[0] && peers[0].diskMib / edd.diskMib,
    target: `under ${MAX_MIB} MiB, nothing compiled`,
    met: edd.diskMib < MAX_MIB && compiled.length === 0,
  };
};
