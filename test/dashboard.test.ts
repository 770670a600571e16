import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { frames } from './support/api-client.ts';
import { API_KEY, type Respond } from './support/model-server/index.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { type Files, functionSkill, tempProject } from './support/project.ts';
import { recordRun, routeBySlug, slugProject, unitCase } from './support/runs.ts';
import { memberAgent, startServer } from './support/serve.ts';

async function serving(files: Files = {}, respond: Respond = routeBySlug) {
  const model = await modelServer({ respond });
  const project = tempProject({ ...slugProject(), ...files }, model.env);
  const server = await startServer(project);
  const post = (path: string, body?: unknown) => server.call('POST', `/api${path}`, body);
  async function finish(job: object) {
    expect((await post('/job', job)).status).toBe(202);
    let last: unknown;
    for await (const { data } of frames(await server.open('GET', '/api/job/events'))) last = data;
    return last;
  }
  return { ...server, model, project, post, finish };
}

test('a skill goes from draft to promoted to stale, and the pages follow its files', async () => {
  const { get, post, finish, project } = await serving(
    memberAgent('editor', { toml: 'skills = ["slugify"]' }),
  );
  expect(await get('/skills/slugify')).toMatchObject({
    status: 'draft',
    next: { tier: 1, unmet: [] },
    agents: ['editor'],
    runs: [],
  });

  expect(await finish({ action: 'promote', skill: 'slugify' })).toMatchObject({
    status: 'passed',
    summary: { passed: 7 },
    promotion: { tier: 1, provisional: false },
  });
  const { next, runs } = await get('/skills/slugify');
  expect(next).toMatchObject({ tier: 2, unmet: [{ message: 'Tier 2 needs 20 unit cases, and it has 1.' }] });
  expect(runs).toMatchObject([{ summary: { passed: 7 }, usage: { requests: 12 } }]);

  project.write({ 'edd.config.json': { model: 'openai:other' } });
  expect((await get('/skills/slugify')).doubts).toEqual([expect.stringContaining('now openai:other')]);
  project.write(functionSkill('slugify', 'return "edited";'));
  expect(await get('/skills/slugify')).toMatchObject({ status: 'stale', next: { tier: 1 } });
  expect((await post('/skills/slugify/call', { input: { text: 'a' } })).body.output).toBe('edited');
  expect((await post('/skills/slugify/demote')).body).toEqual({ demoted: ['slugify'] });

  project.write({
    'evalsets/slugify/unit.evalset.json': '{"cases": [',
    ...functionSkill('bare', 'return "";'),
  });
  expect((await get('/skills/slugify')).next.unmet[0].message).toContain(
    'evalsets/slugify/unit.evalset.json',
  );
  expect((await get('/skills/bare')).next.unmet).toHaveLength(3);
  expect(await finish({ action: 'eval' })).toMatchObject({
    status: 'error',
    error: { file: 'evalsets/slugify/unit.evalset.json' },
  });
});

test('one job runs at a time, and it ends when it is cancelled or the server stops', async () => {
  const { get, post, call, model, stop } = await serving({}, () => ({ fault: 'hang' }));
  await post('/job', { action: 'eval' });
  expect((await post('/job', { action: 'eval' })).body.error.code).toBe('JOB_RUNNING');
  await expect.poll(() => model.requests.length, { timeout: 20_000 }).toBeGreaterThan(0);
  const { body: job } = await call('DELETE', '/api/job');
  expect(job.status).toBe('cancelled');
  expect(await get(`/evals/${job.run_id}`)).toMatchObject({ status: 'error', interrupted: true });
  expect((await get('/skills/slugify')).runs).toEqual([]);

  await post('/job', { action: 'promote', skill: 'slugify' });
  expect((await stop()).code).toBe(0);
});

test('bad requests and faulty skills get an error of their own, with no key or stack', async () => {
  const { get, post, call, project, finish } = await serving({
    ...functionSkill('leaky', `console.log('${API_KEY}'); throw new Error('No ${API_KEY}');`),
    ...functionSkill('exits', 'process.exit(1);'),
  });
  const leak = (await post('/skills/leaky/call', { input: { text: '' } })).body;
  expect(leak).toMatchObject({
    printed: '[redacted]\n',
    error: { message: expect.stringContaining('No [redacted]') },
  });
  expect(JSON.stringify(leak)).not.toMatch(/ at |試験/);
  expect((await post('/skills/exits/call', { input: { text: '' } })).body.error.message).toMatch(/exit/);
  expect((await post('/skills/slugify/call', { input: {} })).body.error.code).toBe('INVALID_INPUT');
  expect((await post('/job', { action: 'eval', skil: 'slugify' })).body.error.message).toContain('"skill"');
  expect((await post('/job', { action: 'eval', skill: 'evalsets' })).body.error.code).toBe('UNKNOWN_SKILL');
  expect((await post('/query', { query: ' ' })).status).toBe(400);
  expect((await post('/query', { query: 'a', mounted: true })).body.error.code).toBe('NO_SKILLS');
  expect(await finish({ action: 'promote', skill: 'slugify', tier: 3 })).toMatchObject({
    status: 'error',
    error: { message: expect.stringContaining('consent') },
  });

  const { id } = recordRun(project.root, [unitCase('a')]);
  const byPath = encodeURIComponent(`.edd/runs/${id}.jsonl`);
  expect((await get(`/evals/${id}`)).cases).toHaveLength(1);
  for (const path of [`/evals/${byPath}`, `/evals/${id}/comparison?before=${byPath}`])
    expect((await get(path)).error.code).toBe('UNKNOWN_RUN');

  truncateSync(project.path('.edd', 'runs', `${id}.jsonl`), 101 * 2 ** 20);
  expect((await get(`/evals/${id}`)).error.code).toBe('RUN_TOO_LARGE');

  const anonymous = (path: string) => call('GET', path, undefined, { authorization: '' });
  expect((await anonymous('/api/skills')).status).toBe(401);
  expect((await anonymous('/')).headers['content-security-policy']).toContain("default-src 'none'");
});
