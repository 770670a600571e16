import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tempProject } from '../support/project.ts';
import { executorAgent, memberAgent, startServer } from '../support/serve.ts';

const MESSAGES = '/api/agents/echo/sessions/s/messages';
const echo = executorAgent('echo', 'await sleep(60_000);');

test('edd agent finds the running server, and the token that it made', async () => {
  const project = tempProject({ ...echo, 'draft.toml': memberAgent('drafted')['agents/drafted.toml'] });
  expect(await project.edd('agent', 'stop', 'echo')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No server is running'),
  });
  const server = await startServer(project, [], { EDD_TOKEN: '' });
  const [, token] = server.url.split('/#token=');
  if (process.platform !== 'win32') expect(statSync(project.path('.edd/server.json')).mode & 0o077).toBe(0);
  const { headers } = await server.open(
    'POST',
    MESSAGES,
    { message: 'hang' },
    { authorization: `Bearer ${token}` },
  );

  const [deployed, cancelled, refused] = await Promise.all([
    project.edd('agent', 'deploy', 'draft.toml'),
    project.edd('agent', 'cancel', 'echo', headers['x-run-id']),
    project.edd('agent', 'delete', 'echo'),
  ]);
  expect([deployed.text, cancelled.text]).toEqual(['drafted: running\n', 'The run is cancelled.\n']);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('--yes')]);
  const [runs, deleted] = await Promise.all([
    project.edd('agent', 'runs', 'echo', '--json', '--url', server.url),
    project.edd('agent', 'delete', 'drafted', '--yes'),
  ]);
  expect(runs.json().runs).toMatchObject([{ id: headers['x-run-id'], status: 'cancelled' }]);
  expect([deleted.code, project.exists('agents/drafted.toml')]).toEqual([0, false]);
});
