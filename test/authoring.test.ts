// What is refused before any request. The flows themselves need the sandbox: see integration/authoring.test.ts.
import { expect, test } from 'vitest';
import { authorSkill, reviseSkill } from '../src/authoring/draft/author.ts';
import { loadProject } from '../src/core/project.ts';
import { SkillsState } from '../src/skills/state.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, tempProject } from './support/project.ts';

const ECHO = functionSkill('echo', 'return params.text;');

test.each([
  ['already exists', authorSkill, 'echo', 'Echoes.'],
  ['what is wanted', authorSkill, 'shout', ' '],
  ['no design.json', reviseSkill, 'echo', 'Twice.'],
])('refused: %s', async (message, author, name, request) => {
  const server = await modelServer();
  const project = tempProject(ECHO);
  const state = new SkillsState(loadProject(project.root, server.env));
  await expect(author(state, name, request)).rejects.toMatchObject({
    incomplete: false,
    message: expect.stringContaining(message),
  });
  expect(server.requests).toEqual([]);
  expect(project.exists('skills/shout')).toBe(false);
});

test.each([
  [['new', 'shout', '--from', 'Shouts.', '--param', 'text'], 'cannot be used with'],
  [['new', 'shout', '--repairs', '1'], 'only with --from'],
])('%j is refused', async (args, message) => {
  const project = tempProject();
  expect(await project.edd(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(project.exists('skills')).toBe(false);
});
