import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** Loads a dependency on first use from synchronous code, so that commands start without it. */
export const requireLazily: NodeJS.Require = createRequire(import.meta.url);

const manifest = requireLazily.resolve('edd-agent-tools/package.json');

export const VERSION: string = requireLazily(manifest).version;

/** A path inside the installed package. */
export function packagePath(...parts: string[]): string {
  return join(dirname(manifest), ...parts);
}
