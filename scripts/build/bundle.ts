import { existsSync, readFileSync, rmSync } from 'node:fs';
import * as esbuild from 'esbuild';
import { packagePath } from '../../src/core/package.ts';
import { lazyLocales } from './lazy-locales.ts';

const ENTRIES = {
  edd: 'src/cli/main.ts',
  index: 'src/index.ts',
  vitest: 'src/vitest.ts',
  guest: 'src/skills/host/guest/main.ts',
  zod: 'src/skills/host/guest/zod.ts',
  'agent-driver': 'src/runtime/guest/driver.ts',
};

/** Further build steps: each is a module in this folder whose default export writes into dist/. */
const STEPS = ['web', 'schemas'];

/**
 * Bundles the package into dist/. Start-up time is mostly spent finding and opening modules, so zod and
 * the small libraries under devDependencies are inlined; all other dependencies load when first used.
 */
export async function build(): Promise<esbuild.Metafile> {
  const { dependencies } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  rmSync(packagePath('dist', 'chunks'), { recursive: true, force: true });
  const { metafile } = await esbuild.build({
    absWorkingDir: packagePath(),
    entryPoints: Object.fromEntries(
      Object.entries(ENTRIES).filter(([, file]) => existsSync(packagePath(file))),
    ),
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    mainFields: ['module', 'main'],
    external: [...Object.keys(dependencies).filter((name) => name !== 'zod'), 'vitest'],
    // Inlined CommonJS libraries require Node's own modules.
    banner: {
      js: "import { createRequire as __require_from } from 'node:module'; const require = __require_from(import.meta.url);",
    },
    // Names stay, for readable stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    plugins: [lazyLocales],
    metafile: true,
    logLevel: 'warning',
  });
  for (const step of STEPS) {
    if (existsSync(packagePath('scripts', 'build', `${step}.ts`)))
      await (await import(/* @vite-ignore */ `./${step}.ts`)).default();
  }
  return metafile;
}
