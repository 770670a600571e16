import { writeAtomic } from '../src/core/files.ts';
import { packagePath } from '../src/core/package.ts';
import { cliReference } from './cli-reference.ts';

writeAtomic(packagePath('docs', 'cli.md'), await cliReference());
