import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { packagePath, requireLazily } from '../../src/core/package.ts';

export function writeTypes(): void {
  const tsc = join(dirname(requireLazily.resolve('typescript/package.json')), 'bin', 'tsc');
  execFileSync(process.execPath, [tsc, '--project', packagePath('tsconfig.types.json')], {
    stdio: 'inherit',
  });
}
