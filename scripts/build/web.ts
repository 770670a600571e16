import * as esbuild from 'esbuild';
import { packagePath } from '../../src/core/package.ts';

/** Each page becomes a script and a style sheet of its name in dist/web/. */
const ENTRIES = [
  { out: 'report', in: 'src/web/report.tsx' },
  { out: 'report', in: 'src/web/report.css' },
  { out: 'dashboard', in: 'src/server/dashboard/client/main.tsx' },
  { out: 'dashboard', in: 'src/web/dashboard.css' },
];

/** Returns the source files that went into the pages. */
export default async function buildWeb(): Promise<string[]> {
  const { metafile } = await esbuild.build({
    absWorkingDir: packagePath(),
    entryPoints: ENTRIES,
    outdir: 'dist/web',
    bundle: true,
    minify: true,
    format: 'iife',
    target: ['chrome123', 'firefox121', 'safari17.5'],
    metafile: true,
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs);
}
