import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { packagePath } from '../../src/core/package.ts';

/** Bundled into the web pages, which have a build of their own. */
const IN_PAGES = ['preact', '@preact/signals', '@preact/signals-core', 'diff'];

/** The licences of the libraries that dist/ holds copies of. */
export function writeNotices(inputs: readonly string[]): void {
  const inlined = inputs.flatMap((file) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? []);
  const notices = [...new Set([...inlined, ...IN_PAGES])].sort().map((name) => {
    const folder = resolve(packagePath('node_modules'), name);
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    if (!licence) throw new Error(`${name} is bundled, but has no licence file.`);
    return `${name}\n\n${readFileSync(join(folder, licence), 'utf8').trim()}\n`;
  });
  writeFileSync(packagePath('dist', 'THIRD-PARTY-LICENSES.txt'), notices.join(`\n${'-'.repeat(80)}\n\n`));
}
