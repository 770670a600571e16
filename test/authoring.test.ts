// What is refused before any request. The flows themselves need the sandbox: see integration/authoring.test.ts.
import { expect, test } from 'vitest';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, tempProject } from './support/project.ts';

test.each([
  [['new', 'echo', '--from', 'Echoes.'], 'already exists'],
  [['new', 'shout', '--from', ' '], 'what is wanted'],
  [['new', 'shout', '--from', 'Shouts.', '--param', 'text'], 'cannot be used with'],
  [['new', 'shout', '--repairs', '1'], 'only with --from'],
  [['generate', 'echo', '--from', 'Twice.'], 'no design.json'],
])('%j is refused', async (args, message) => {
  const server = await modelServer();
  const project = tempProject(functionSkill('echo', 'return params.text;'), server.env);
  expect(await project.edd(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(server.requests).toEqual([]);
  expect(project.exists('skills/shout')).toBe(false);
});
