import { join } from 'node:path';
import { isFile, readBytes, writeAtomic } from '../../core/files.ts';
import { hash } from '../../core/hash.ts';
import { packagePath, VERSION } from '../../core/package.ts';
import { realPath } from '../../core/paths.ts';
import { dataDir, type Project } from '../../core/project.ts';
import { hashFile } from '../fingerprint.ts';

export interface Compiled {
  /** A JavaScript module, named for its content. */
  module: string;
  /** The user's files that went into it, absolute. Packages stay outside. */
  inputs: string[];
  /** Whether it starts other programs, as far as its imports tell. */
  spawns: boolean;
}

interface Manifest {
  module: string;
  hashes: Record<string, string>;
  /** Files that it loads when it runs. An upgraded package may have moved them. */
  externals: string[];
  spawns: boolean;
}

const SPAWNS = /["'](node:)?child_process["']|node_modules[\\/]+(execa|zx|shelljs|cross-spawn|tinyexec)[\\/]/;

function readFresh(file: string): Manifest | undefined {
  try {
    const manifest: Manifest = JSON.parse(readBytes(file).toString());
    const fresh = Object.entries(manifest.hashes).every(([input, known]) => hashFile(input) === known);
    const whole = manifest.module.endsWith(`${hash(readBytes(manifest.module))}.mjs`);
    return fresh && whole && manifest.externals.every(isFile) ? manifest : undefined;
  } catch {
    // Absent or torn: either way it is compiled again.
    return undefined;
  }
}

/**
 * Compiles a TypeScript entry point and the project files that it imports into one module, without running
 * it. The compiler loads only when a file has changed. `overlay` replaces files' text, by absolute path.
 */
export async function compile(
  entry: string,
  project: Pick<Project, 'root'>,
  overlay?: Record<string, string>,
): Promise<Compiled> {
  const folder = dataDir(project, 'compiled');
  const manifestFile = join(
    folder,
    `${hash(JSON.stringify([realPath(entry), VERSION, packagePath()]))}.json`,
  );
  let manifest = overlay ? undefined : readFresh(manifestFile);
  if (!manifest) {
    const { code, hashes, externals } = await (await import('./bundle.ts')).bundle(entry, folder, overlay);
    manifest = { module: join(folder, `${hash(code)}.mjs`), hashes, externals, spawns: SPAWNS.test(code) };
    writeAtomic(manifest.module, code, { durable: false });
    if (!overlay) writeAtomic(manifestFile, JSON.stringify(manifest), { durable: false });
  }
  return { module: manifest.module, inputs: Object.keys(manifest.hashes), spawns: manifest.spawns };
}
