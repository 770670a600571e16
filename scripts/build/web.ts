import { existsSync } from 'node:fs';
import * as esbuild from 'esbuild';
import { packagePath } from '../../src/core/package.ts';

/** Each page is a script and a style sheet of the same name in src/web/, and becomes the same pair in dist/web/. */
const PAGES = ['report', 'dashboard'];

export default async function buildWeb(): Promise<void> {
  await esbuild.build({
    absWorkingDir: packagePath(),
    entryPoints: PAGES.flatMap((page) => [`src/web/${page}.tsx`, `src/web/${page}.css`]).filter((file) =>
      existsSync(packagePath(file)),
    ),
    outdir: 'dist/web',
    bundle: true,
    minify: true,
    format: 'iife',
    target: ['chrome123', 'firefox121', 'safari17.5'],
    logLevel: 'warning',
  });
}
