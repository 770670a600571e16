import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../src/core/package.ts';
import { walkFiles } from '../src/core/walk.ts';

const LAYERS = [
  ['cli'],
  ['server'],
  ['authoring'],
  ['runtime'],
  ['promotion', 'reports'],
  ['web'],
  ['evals'],
  ['agents'],
  ['evalsets', 'scoring'],
  ['skills'],
  ['models'],
  ['core'],
];
const depthOf = (file: string) => LAYERS.findIndex((layer) => layer.includes(file.split('/')[0]));

const sources = walkFiles(packagePath('src')).filter((file) => /\/.*(?<!\.test)\.tsx?$/.test(file));
const imports = sources.flatMap((file) =>
  [...readFileSync(packagePath('src', file), 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(
    (match) => ({
      file,
      target: posix.join(posix.dirname(file), match[1]),
    }),
  ),
);

test('every source folder is a known layer', () => {
  expect(sources.filter((file) => depthOf(file) < 0)).toEqual([]);
});

test('imports point down the layers only', () => {
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter(({ file, target }) => depthOf(target) < depthOf(file))).toEqual([]);
});
