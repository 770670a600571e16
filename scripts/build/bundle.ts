import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import * as esbuild from 'esbuild';
import { packagePath } from '../../src/core/package.ts';
import { lazyLocales } from './lazy-locales.ts';
import writeSchemas from './schemas.ts';
import writeWeb from './web.ts';

const { dependencies } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));

/** These SDKs install over 50 MiB of types and source maps, so the package ships each as one file. */
const VENDORED = ['@anthropic-ai/sdk', '@anthropic-ai/sdk/lib/transform-json-schema', 'openai'];
const vendorAliases = Object.fromEntries(VENDORED.map((name) => [name, `#vendor/${name}`]));

/** Zod and the small libraries under devDependencies are inlined. All others load when first used. */
const SHARED = {
  absWorkingDir: packagePath(),
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  external: [...Object.keys(dependencies).filter((name) => name !== 'zod'), 'vitest', '#vendor/*'],
  alias: vendorAliases,
  // Names stay, for readable stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  plugins: [lazyLocales],
  metafile: true,
  logLevel: 'warning',
} satisfies esbuild.BuildOptions;

/** The library, the guest and users' skills share one Zod: dist/zod.js. */
const MODULES = {
  ...SHARED,
  format: 'esm',
  splitting: true,
  alias: { ...vendorAliases, zod: '#zod' },
  external: [...SHARED.external, '#zod'],
} satisfies esbuild.BuildOptions;

/** One CommonJS file, in which a module still runs only when it is imported. */
const COMMAND_LINE = {
  ...SHARED,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': '__filename' },
} satisfies esbuild.BuildOptions;

/** Start-up time is mostly spent finding and opening modules, so each way in is bundled by itself. */
const BUNDLES: esbuild.BuildOptions[] = [
  { ...COMMAND_LINE, entryPoints: { cli: 'src/cli/main.ts' } },
  // For --help and --version, which load no command.
  {
    ...COMMAND_LINE,
    entryPoints: { help: 'src/cli/main.ts' },
    external: [...SHARED.external, './src/cli/commands/*'],
  },
  {
    ...SHARED,
    entryPoints: VENDORED.map((name) => ({ in: name, out: name })),
    outdir: 'dist/vendor',
    format: 'esm',
    alias: {},
  },
  { ...SHARED, entryPoints: { zod: 'src/skills/host/guest/zod.ts' }, format: 'esm' },
  { ...MODULES, entryPoints: { guest: 'src/skills/host/guest/main.ts' }, chunkNames: 'chunks/guest-[hash]' },
  {
    ...MODULES,
    entryPoints: {
      index: 'src/index.ts',
      vitest: 'src/vitest.ts',
      'agent-driver': 'src/runtime/guest/driver.ts',
    },
    chunkNames: 'chunks/[name]-[hash]',
    // Node prints the line that threw, and library users will see it.
    minifyWhitespace: false,
    minifySyntax: false,
    lineLimit: 0,
  },
];

const BIN = `#!/usr/bin/env node
const { createRequire, enableCompileCache } = process.getBuiltinModule('node:module');
enableCompileCache?.();
createRequire(import.meta.url)(/^[a-z]/.test(process.argv[2] ?? '') ? './cli.cjs' : './help.cjs');
`;

/** Builds dist/, and returns the source files that went into it. */
export async function build(): Promise<string[]> {
  rmSync(packagePath('dist', 'chunks'), { recursive: true, force: true });
  const results = await Promise.all(BUNDLES.map((options) => esbuild.build(options)));
  writeFileSync(packagePath('dist', 'edd.js'), BIN, { mode: 0o755 });
  writeSchemas();
  return [...results.flatMap(({ metafile }) => Object.keys(metafile?.inputs ?? {})), ...(await writeWeb())];
}
