import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { functionSkill, tempProject } from '../../test/support/project.ts';
import { SkillsState } from './state.ts';

const skillAt = (folder, name, description = `In ${folder}`) => ({
  [`${folder}/SKILL.md`]: `---\nname: ${name}\ndescription: ${description}\n---\nBody`,
});
const stateOf = (files) => new SkillsState(tempProject(files).root);
const described = (state) => state.list().map(({ name, description }) => `${name}: ${description}`);

test('with no state file, the usual folders are searched, and the new state file lists those in use', async () => {
  const project = tempProject({
    ...skillAt('.claude/skills/a', 'a'),
    ...skillAt('b', 'b'),
    ...skillAt('docs/deep/c', 'c'),
    'scripts/index.ts': 'build();',
  });
  const state = await new SkillsState(project.root).update();
  expect(state.list().map(({ name }) => name)).toEqual(['a', 'b']);
  expect(project.readJson('skills_state.json').entries).toEqual([
    { path: 'skills' },
    { path: '.claude/skills' },
    { path: '.' },
  ]);
});

test('local entries win over inherited ones, the loser is reported, and excludes add up', () => {
  const state = stateOf({
    'skills_state.json': { entries: [{ path: 'mine' }], inherits: [{ path: 'base' }], exclude: ['x'] },
    'base/skills_state.json': { entries: [{ path: 'theirs' }], exclude: ['y'] },
    ...skillAt('mine/a', 'a'),
    ...skillAt('mine/y', 'y'),
    ...skillAt('base/theirs/a', 'a'),
    ...skillAt('base/theirs/group/b', 'b'),
    ...skillAt('base/theirs/x', 'x'),
  });
  expect(described(state)).toEqual(['a: In mine/a', 'b: In base/theirs/group/b']);
  expect(state.problems).toMatchObject([{ code: 'SKILL_SHADOWED' }]);
  expect(state.resolve('new').path).toMatch(/mine.new$/);
  expect(() => state.resolve('../new')).toThrow(/is a path/);
});

test('a cycle of inherits is an error, and so is a newer format', () => {
  const cycle = {
    'skills_state.json': { inherits: [{ path: 'a.json' }] },
    'a.json': { inherits: [{ path: '.' }] },
  };
  expect(() => stateOf(cycle)).toThrow(/inherit from each other/);
  expect(() => stateOf({ 'skills_state.json': { version: 2 } })).toThrow(/Upgrade edd/);
});

test('a link to a skill, or a mounted copy of it, is not a second skill', () => {
  const project = tempProject({
    ...skillAt('skills/a', 'a'),
    ...skillAt('.gemini/skills/a', 'a'),
    '.gemini/skills/a/.edd-mount.json': {},
    '.claude/skills/.keep': '',
  });
  symlinkSync(project.path('skills/a'), project.path('.claude/skills/a'), 'junction');
  expect(new SkillsState(project.root)).toMatchObject({ problems: [] });
});

test.each([
  [
    'a byte-order mark and CRLF',
    '\uFEFF---\r\nname: a\r\ndescription: >\r\n  Use it\r\n  often\r\n---\r\n',
    'Use it often',
    [],
  ],
  [
    'an unquoted colon',
    '---\nname: a\ndescription: Use when: asked,\n  or told\nlicense: MIT\n---\n',
    'Use when: asked, or told',
    ['INVALID_YAML'],
  ],
  ['no frontmatter', '# A', '', ['NO_FRONTMATTER']],
  ['UTF-16', Buffer.from('\uFEFF---', 'utf16le'), '', ['FILE_NOT_UTF8']],
])('a SKILL.md with %s is not hidden', (_, text, description, codes) => {
  const state = stateOf({ 'skills/a/SKILL.md': text });
  expect([state.get('a').description, state.problems.map(({ code }) => code)]).toEqual([description, codes]);
});

test('a hand-written skill is described without running it, and a helper script makes no function skill', () => {
  const state = stateOf({
    ...functionSkill('a', '} throw new Error(); {'),
    ...skillAt('skills/b', 'b'),
    'skills/b/scripts/index.ts': 'main();',
  });
  expect(state.list()).toMatchObject([
    { kind: 'function', description: 'Does the job called a.' },
    { kind: 'instruction' },
  ]);
});

test('an asset cannot be loaded from outside assets/', () => {
  const project = tempProject({
    ...skillAt('skills/a', 'a'),
    'skills/a/assets/p.md': 'prompt',
    '.env': 'KEY=1',
  });
  symlinkSync(project.path('.env'), project.path('skills/a/assets/link.md'));
  const skill = new SkillsState(project.root).get('a');
  expect(skill.loadAsset('p.md')).toBe('prompt');
  for (const name of ['../SKILL.md', project.path('.env'), 'link.md'])
    expect(() => skill.loadAsset(name)).toThrow(/outside/);
});
