// Runs each check in this folder on a corpus of other tools' files: npm run conformance -- <corpus folder>
import { basename, resolve } from 'node:path';
import { messageOf } from '../../src/core/errors.ts';
import { isFolder } from '../../src/core/files.ts';
import { packagePath } from '../../src/core/package.ts';
import { readFolder } from '../../src/core/walk.ts';

export interface Conformance {
  checked: number;
  failures: string[];
}

async function runCheck(file: string, corpus: string): Promise<Conformance> {
  try {
    const result: Conformance = await (await import(`./${file}`)).default(corpus);
    return result.checked > 0 ? result : { checked: 0, failures: ['The corpus has nothing for this check.'] };
  } catch (error) {
    return { checked: 0, failures: [messageOf(error)] };
  }
}

const [corpus] = process.argv.slice(2);
if (corpus && isFolder(corpus)) {
  const files = readFolder(packagePath('scripts', 'conformance')).map(({ name }) => name);
  for (const file of files.filter((name) => name.endsWith('.ts') && name !== 'main.ts').sort()) {
    const { checked, failures } = await runCheck(file, resolve(corpus));
    console.log(`${basename(file, '.ts')}: ${checked} checked, ${failures.length} failed`);
    for (const failure of failures) console.log(`  ${failure}`);
    if (failures.length > 0) process.exitCode = 1;
  }
} else {
  console.error('Usage: npm run conformance -- <corpus folder>');
  process.exitCode = 2;
}
