import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

/** Zod's translations are half of its size. This keeps `z.locales`, but loads them when one is used. */
export const lazyLocales: Plugin = {
  name: 'lazy-locales',
  setup(build) {
    build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, ({ path }) => {
      const names = [...readFileSync(path, 'utf8').matchAll(/default as (\w+)/g)].map(([, name]) => name);
      const exports = names.map((name) => `export const ${name} = () => load().${name}();`);
      return {
        contents: [
          `import { createRequire } from 'node:module';\nconst load = () => createRequire(import.meta.url)('zod/v4/locales');`,
          ...exports,
        ].join('\n'),
      };
    });
  },
};
