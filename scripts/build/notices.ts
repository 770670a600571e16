import { readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/core/package.ts';

/** The licences of the libraries that dist/ holds copies of. */
export function writeNotices(inputs: readonly string[]): void {
  const inlined = inputs.flatMap((file) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const folders = inlined.map((folder) => realpathSync(packagePath(folder)));
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    const text = licence
      ? readFileSync(join(folder, licence), 'utf8').trim()
      : `${license} licence, by ${author?.name ?? author}`;
    return `${name}\n\n${text}\n`;
  });
  writeFileSync(packagePath('dist', 'THIRD-PARTY-LICENSES.txt'), notices.join(`\n${'-'.repeat(80)}\n\n`));
}
