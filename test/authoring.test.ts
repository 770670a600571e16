// What is refused before any request. The flows themselves need the sandbox: see integration/authoring.test.ts.
import { expect, test } from 'vitest';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, tempProject } from './support/project.ts';

test.each([
  [['new', 'shout', '--from', 'Shouts.'], 3, 'no sandbox'],
  [['new', 'echo', '--from', 'Echoes.'], 2, 'already exists'],
  [['new', 'shout', '--from', ' '], 2, 'what is wanted'],
  [['new', 'shout', '--from', 'Shouts.', '--param', 'text'], 2, 'cannot be used with'],
  [['new', 'shout', '--repairs', '1'], 2, 'only with --from'],
  [['generate', 'echo', '--from', 'Twice.'], 2, 'no design.json'],
])('%j is refused', async (args, code, message) => {
  const server = await modelServer();
  // With no PATH, no sandbox can be found.
  const project = tempProject(functionSkill('echo', 'return params.text;'), { ...server.env, PATH: '' });
  expect(await project.edd(...args)).toMatchObject({ code, stderr: expect.stringContaining(message) });
  expect(server.requests).toEqual([]);
  expect(project.exists('skills/shout')).toBe(false);
});
