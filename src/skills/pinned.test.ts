import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { functionSkill, instructionSkill, tempProject } from '../../test/support/project.ts';
import { promoteAll } from '../../test/support/promoted.ts';
import { pinSkills } from './pinned.ts';
import { createSkillRunner } from './runner.ts';
import { SkillsState } from './state.ts';

const models = () => expect.unreachable();

async function serve(state: SkillsState, names: string[]) {
  const codeOf = await pinSkills(names.map((name) => state.get(name)));
  const runner = createSkillRunner({ project: state.project, dependency: (name) => state.get(name), codeOf });
  onTestFinished(runner.close);
  return { codeOf, run: (name: string) => runner.run(state.get(name), { text: '' }, { models }) };
}

test('later edits to code, imports and assets do not reach a pinned skill', async () => {
  const body = `const { readFileSync } = await import('node:fs');
    return [(await import('../../../lib/word.ts')).word, (await import('local')).default,
      context.skill.loadAsset('a.txt'), readFileSync(new URL('../assets/a.txt', import.meta.url))].join();`;
  const project = tempProject({
    ...functionSkill('words', body),
    'skills/words/assets/a.txt': 'asset',
    'skills/words/node_modules/local/index.js': 'module.exports = "package";',
    'lib/word.ts': 'export const word = "import";',
  });
  const { run } = await serve(await promoteAll(project.root), ['words']);
  project.write({
    ...functionSkill('words', 'return "edited";'),
    'skills/words/assets/a.txt': 'edited',
    'lib/word.ts': 'export const word = "edited";',
  });
  expect(await run('words')).toMatchObject({ output: 'import,package,asset,asset' });
});

test('an edit made after the skill was verified is refused', async () => {
  const project = tempProject(functionSkill('one', 'return "a";'));
  const mounted = (await promoteAll(project.root)).mounted();
  project.write(functionSkill('one', 'return "b";'));
  await expect(pinSkills(mounted)).rejects.toMatchObject({ code: 'SKILL_STALE' });
});

test('a dependency that is not pinned cannot be reached', async () => {
  const project = tempProject({
    ...functionSkill('outer', 'return context.call("inner", params);', { dependencies: ['inner'] }),
    ...functionSkill('inner', 'return "in";'),
  });
  const { run } = await serve(new SkillsState(project.root), ['outer']);
  expect(await run('outer')).toMatchObject({ error: { code: 'NOT_MOUNTED' } });
});

test('a snapshot holds no evalsets or secrets', async () => {
  const project = tempProject({
    ...instructionSkill('guide', 'Guides.'),
    'skills/guide/evals/evals.json': {},
    'skills/guide/.env': 'A=1',
  });
  const state = await promoteAll(project.root);
  const { path } = await (await serve(state, ['guide'])).codeOf(state.get('guide'));
  expect(['SKILL.md', 'evals', '.env'].filter((file) => existsSync(join(path, file)))).toEqual(['SKILL.md']);
});
