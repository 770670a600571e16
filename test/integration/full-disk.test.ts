import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tempProject } from '../support/project.ts';
import { executorAgent, startServer, trigger } from '../support/serve.ts';
import { numbers, plant, until } from '../support/triggered.ts';

// Filling a real disk takes root. A limit on the size of the server's files fails its writes in the same places.
test.runIf(process.platform === 'linux')('a store that cannot grow loses nothing, and recovers', async () => {
  const { publishAll, config } = await plant();
  const body = `if (message === 'big') await request.output.write('x'.repeat(2e6)); return new Complete(message);`;
  const project = tempProject({ ...config, ...executorAgent('a', body, { tables: trigger() }) });
  const server = await startServer(project);
  const limit = (size: number | string) =>
    execFileSync('prlimit', [`--pid=${server.child.pid}`, `--fsize=${size}:`]);
  const seen = await server.say('a', 's', 'before');

  limit(statSync(project.path('.edd/edd.db-wal')).size + 200_000);
  const cut = server.say('a', 's', 'big');
  await until(() => server.output.stderr).toMatch(/The store failed: disk.*\n.*space on its disk/);
  limit(1);
  await expect(server.say('a', 't', 'refused')).rejects.toThrow(/503.*DATA_SYSTEM_ERROR/);
  await publishAll(numbers(20));
  expect(await server.all('/agents/a/sessions/s/events', 'events')).toHaveLength(3);

  limit('unlimited');
  seen.push(...(await cut), ...(await server.say('a', 's', 'after')));
  expect(seen.map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5, 6]);
  expect(seen[3].data).toMatchObject({ status: 'failed' });
  expect(await server.all('/agents/a/sessions/s/events', 'events')).toEqual(seen);
  await until(async () => (await server.get('/agents/a')).stats).toMatchObject({ total_runs: 23, queued: 0 });
});
