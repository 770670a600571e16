import { isBuiltin } from 'node:module';
import { dirname, extname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as esbuild from 'esbuild';
import { EddError } from '../../core/errors.ts';
import { isFile, readText } from '../../core/files.ts';
import { packagePath } from '../../core/package.ts';
import { hashFile } from '../fingerprint.ts';

/** These always mean the running edd's own, so a skill needs no node_modules. */
const PROVIDED: Record<string, string> = { zod: 'zod.js', 'zod/v4': 'zod.js', 'edd-agent-tools': 'index.js' };
const LOADERS: Record<string, esbuild.Loader> = {
  '.ts': 'ts',
  '.mts': 'ts',
  '.cts': 'ts',
  '.tsx': 'tsx',
  '.json': 'json',
};

function tsconfigAbove(folder: string): string | undefined {
  const file = join(folder, 'tsconfig.json');
  if (isFile(file)) return file;
  return dirname(folder) === folder ? undefined : tsconfigAbove(dirname(folder));
}

/** Packages stay where they are installed, and are imported by absolute path. */
function keepPackagesOutside(externals: Set<string>, hashes: Record<string, string>): esbuild.Plugin {
  const external = (file: string, kind: esbuild.ImportKind): esbuild.OnResolveResult => {
    externals.add(file);
    return { path: kind === 'require-call' ? file : pathToFileURL(file).href, external: true };
  };
  return {
    name: 'packages',
    setup(build) {
      build.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, importer, pluginData }) => {
        if (pluginData || kind === 'entry-point' || isBuiltin(path)) return undefined;
        if (Object.hasOwn(PROVIDED, path))
          return external(packagePath('dist', PROVIDED[path] as string), kind);
        const found = await build.resolve(path, { kind, resolveDir, importer, pluginData: true });
        if (/[\\/]node_modules[\\/]/.test(found.path)) return external(found.path, kind);
        // Any other name may be an alias, and then what it means is part of the code.
        const tsconfig = tsconfigAbove(resolveDir);
        if (tsconfig) hashes[tsconfig] = hashFile(tsconfig);
        return undefined;
      });
    },
  };
}

/** Hashes each file as it is read, and keeps `import.meta` pointing at the file rather than at the bundle. */
function loadSources(hashes: Record<string, string>, overlay: Record<string, string>): esbuild.Plugin {
  return {
    name: 'sources',
    setup(build) {
      build.onLoad({ filter: /./, namespace: 'file' }, async ({ path }) => {
        hashes[path] = hashFile(path);
        if (!/\.([cm]?[jt]sx?|json)$/.test(path)) return undefined;
        const contents = overlay[path] ?? readText(path);
        const loader = LOADERS[extname(path)] ?? 'js';
        if (loader === 'json' || !/import\.meta|__dirname|__filename/.test(contents))
          return { contents, loader };
        const [file, folder] = [JSON.stringify(path), JSON.stringify(dirname(path))];
        const define = {
          'import.meta.url': JSON.stringify(pathToFileURL(path).href),
          'import.meta.filename': file,
          'import.meta.dirname': folder,
          __filename: file,
          __dirname: folder,
        };
        // On a syntax error the build itself reports the place.
        const located = await esbuild
          .transform(contents, { loader, define, sourcefile: path, sourcemap: 'inline' })
          .catch(() => undefined);
        return located ? { contents: located.code, loader: 'js' } : { contents, loader };
      });
    },
  };
}

export async function bundle(
  entry: string,
  folder: string,
  overlay: Record<string, string> = {},
): Promise<{ code: string; hashes: Record<string, string>; externals: string[] }> {
  const hashes: Record<string, string> = {};
  const externals = new Set<string>();
  try {
    const { outputFiles } = await esbuild.build({
      entryPoints: [entry],
      absWorkingDir: folder,
      outfile: join(folder, 'module.mjs'),
      write: false,
      bundle: true,
      format: 'esm',
      platform: 'node',
      target: `node${process.versions.node}`,
      conditions: [],
      sourcemap: 'inline',
      sourcesContent: false,
      logLevel: 'silent',
      banner: {
        js: `import { createRequire as __eddRequire } from 'node:module'; const require = __eddRequire(${JSON.stringify(entry)});`,
      },
      plugins: [keepPackagesOutside(externals, hashes), loadSources(hashes, overlay)],
    });
    return { code: (outputFiles[0] as esbuild.OutputFile).text, hashes, externals: [...externals] };
  } catch (cause) {
    const [first] = (cause as Partial<esbuild.BuildFailure>).errors ?? [];
    if (!first) throw cause;
    const file = first.location ? resolve(folder, first.location.file) : entry;
    const missing = /^Could not resolve "((?:@[\w.-]+\/)?\w[\w.-]*)/.exec(first.text)?.[1];
    const hint = missing && `If it is a package, install it: npm install ${missing}`;
    throw new EddError('COMPILE_FAILED', `${first.text}.`, { hint, file, line: first.location?.line, cause });
  }
}
