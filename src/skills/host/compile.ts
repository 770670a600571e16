import { join } from 'node:path';
import { limitTo } from '../../core/concurrency.ts';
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
  /** Whether importing it must give the same each time: it reaches no file, package, variable or clock. */
  isSealed: boolean;
}

interface Manifest extends Omit<Compiled, 'inputs'> {
  hashes: Record<string, string>;
  /** Files that it loads when it runs. An upgraded package may have moved them. */
  externals: string[];
}

/** Hundreds of builds at once take a gigabyte, and are no quicker. */
const inTurn = limitTo(8);

const SPAWNS = /["'](node:)?child_process["']|node_modules[\\/]+(execa|zx|shelljs|cross-spawn|tinyexec)[\\/]/;

const REACHES_OUT =
  /\b(process|Date|random\w*|fetch|require|globalThis|Intl|crypto|performance)\b|\bimport\(|(from|import) "(?!file:.*\/dist\/zod\.js")/;

/** The first line is the compiler's banner, and the last its source map. */
function isSealed(code: string): boolean {
  return !REACHES_OUT.test(code.slice(code.indexOf('\n'), code.lastIndexOf('//# sourceMappingURL')));
}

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
    const { code, hashes, externals } = await inTurn(async () =>
      (await import('./bundle.ts')).bundle(entry, folder, overlay),
    );
    manifest = {
      module: join(folder, `${hash(code)}.mjs`),
      hashes,
      externals,
      spawns: SPAWNS.test(code),
      isSealed: !overlay && isSealed(code),
    };
    writeAtomic(manifest.module, code, { durable: false });
    if (!overlay) writeAtomic(manifestFile, JSON.stringify(manifest), { durable: false });
  }
  const { hashes, externals: _, ...compiled } = manifest;
  return { ...compiled, inputs: Object.keys(hashes) };
}
