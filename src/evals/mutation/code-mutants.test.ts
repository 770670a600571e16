import { expect, test } from 'vitest';
import { codeMutants } from './code-mutants.ts';
import { sectionMutants } from './section-mutants.ts';

const changes = (source) =>
  codeMutants('a.ts', source).map(({ original, replacement }) => `${original} => ${replacement}`);

test('metadata, descriptions, imports, types and logging are left alone', () => {
  const source = `import { z } from 'zod';
    export { other } from './other.ts';
    export const SKILL_METADATA = { name: 'a', sideEffects: false };
    export const Input = z.object({ n: z.number().min(1) });
    const Reply = z.string().describe('The reply');
    type Mode = 'a' | 1;
    let mode: 'b' | undefined;
    console.log('a + b'); // if (a < b)
  `;
  expect(changes(source)).toEqual([]);
});

test('a mutant changes one thing, and keeps the grouping around it', () => {
  expect(changes('const x = (a + b) * c;')).toEqual(['(a + b) * c => ((a + b) / c)', 'a + b => (a - b)']);
  expect(changes('const x = (a ?? b).trim();')).toEqual([
    '(a ?? b).trim() => (a ?? b)',
    'a ?? b => (a && b)',
  ]);
  expect(changes('const f = (a) => a.text;')).toEqual(["a.text => ''"]);
  expect(codeMutants('a.ts', 'const s = "日本😀";\nconst n = 1;').at(-1).text()).toBe(
    'const s = "日本😀";\nconst n = 2;',
  );
});

test('sections are dropped one at a time, and a comment in code is no heading', () => {
  const body = '# Title\n\n## Steps\n```sh\n# a comment\n```\n## Tone\nBe brief.';
  const mutants = sectionMutants('SKILL.md', `---\nname: a\n---\n\n${body}\n`, body);
  expect(mutants.map(({ line }) => line)).toEqual([7, 11]);
  expect(mutants[0].text()).toBe('---\nname: a\n---\n\n# Title\n\n## Tone\nBe brief.\n');
});
