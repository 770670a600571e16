import { expect, test } from 'vitest';
import { routeByWord, statuses, triggerSet, unitSet } from './support/cases.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, instructionSkill, tempProject } from './support/project.ts';

const skills = {
  ...functionSkill('alpha', `(await import('node:fs')).writeFileSync('ran', ''); return '';`),
  ...instructionSkill('beta', 'Handles beta work.'),
};

test('a trial shows the whole catalogue, runs nothing, and stops once the majority is settled', async () => {
  const server = await modelServer({ respond: routeByWord });
  const project = tempProject(
    { ...skills, ...triggerSet('alpha'), ...triggerSet('beta', ['a beta job'], ['the first alpha request']) },
    server.env,
  );
  const estimate = (await project.edd('eval', '--dry-run', '--json')).json();
  expect([estimate.requests, server.requests.length]).toEqual([{ min: 14, max: 21 }, 0]);

  const run = await project.edd('eval', '--json');
  expect(run.json()).toMatchObject({ status: 'passed', summary: { passed: 8 }, usage: { requests: 14 } });
  expect(run.json().cases.at(-1)).toMatchObject({
    skill: 'beta',
    should_trigger: false,
    selected: ['alpha'],
  });
  expect(server.requests[0].tools.map(({ name }) => name)).toEqual(['alpha', 'load_skill']);
  expect(server.requests[0].system).toContain('beta: Handles beta work.');
  expect(project.exists('ran')).toBe(false);

  expect((await project.edd('eval', '--json')).json().usage.requests).toBe(0);
  expect((await project.edd('eval', '--dry-run', '--json')).json().requests.min).toBe(0);
});

test('positives and negatives must each reach the threshold', async () => {
  const server = await modelServer({ respond: routeByWord });
  const positives = Array.from({ length: 30 }, (_, index) => `alpha ${index}`);
  const project = tempProject(
    { ...skills, ...triggerSet('alpha', positives, ['not alpha', 'other']) },
    server.env,
  );
  const run = await project.edd('eval', '--json', '--trials', '1');
  expect(run.code).toBe(1);
  expect(run.json().evalsets).toMatchObject([
    { recall: { passed: 30, of: 30 }, specificity: { passed: 1, of: 2 } },
  ]);
});

test('a blocked reply, or no key, never passes a negative', async () => {
  const server = await modelServer({ respond: () => ({ fault: 'safety' }) });
  const files = { ...skills, ...triggerSet('alpha', [], ['hello']) };
  for (const env of [server.env, {}]) {
    const run = await tempProject(files, env).edd('eval', '--json');
    expect([run.code, statuses(run.json())]).toEqual([3, { n1: 'error' }]);
  }
});

test('a flaky case is named, and --repeat fails it', async () => {
  let asked = 0;
  const server = await modelServer({
    respond: (request) => (asked++ % 3 === 0 ? 'No.' : routeByWord(request)),
  });
  const project = tempProject({ ...skills, ...triggerSet('alpha', ['alpha'], []) }, server.env);
  expect((await project.edd('eval', '--json')).json()).toMatchObject({
    status: 'passed',
    flaky: [{ id: 'p1' }],
    usage: { requests: 3 },
  });
  expect((await project.edd('eval', '--json', '--repeat', '3')).json()).toMatchObject({
    status: 'failed',
    evalsets: [{ pass_k: { k: 3, value: 0 } }],
  });
});

test('offline, triggers are skipped with hints, and a run of nothing else is incomplete', async () => {
  const project = tempProject({
    ...skills,
    ...triggerSet('beta', ['zzz qqq'], []),
    ...unitSet('alpha', [{ input: { text: '' }, expect: '' }]),
  });
  const run = await project.edd('eval', '--model', 'offline', '--json');
  expect([run.code, run.json().summary]).toMatchObject([0, { passed: 1, skipped: 1 }]);
  expect(run.json().cases.find(({ kind }) => kind === 'trigger').hint).toMatch(/word/);
  expect((await project.edd('eval', 'beta', '--model', 'offline')).code).toBe(3);
});

test('--listing-budget shows the cases that a cut description loses', async () => {
  const call = { calls: [{ name: 'load_skill', args: { skill_name: 'long' } }] };
  const server = await modelServer({ respond: ({ system }) => (system.includes('invoices') ? call : 'No.') });
  const files = {
    ...instructionSkill('long', `${'Helps. '.repeat(30)}Use for invoices.`),
    ...triggerSet('long', ['bill'], []),
  };
  const run = await tempProject(files, server.env).edd('eval', '--listing-budget', '100', '--json');
  expect(run.json()).toMatchObject({
    listing: { cut: ['long'] },
    cases: [{ status: 'failed', lost_to_budget: true }],
  });
});

test('a cap is exit 3, and the next run asks only for the rest', async () => {
  const server = await modelServer({ respond: routeByWord });
  const project = tempProject({ ...skills, ...triggerSet('alpha') }, server.env);
  expect((await project.edd('eval', '--max-requests', '5')).code).toBe(3);
  expect(server.requests).toHaveLength(5);
  expect((await project.edd('eval')).code).toBe(0);
  expect(server.requests).toHaveLength(12);
});

test('an estimate past a default cap is announced, even if no request succeeds', async () => {
  const server = await modelServer({ respond: () => ({ fault: 'bad_key' }) });
  const queries = Array.from({ length: 60 }, (_, index) => `alpha ${index}`);
  const run = await tempProject({ ...skills, ...triggerSet('alpha', queries, []) }, server.env).edd(
    'eval',
    '--trials',
    '100',
  );
  expect(run.stderr).toContain('past the default cap of 5,000');
});

test('a shard is not judged as if it were the whole evalset', async () => {
  const server = await modelServer({ respond: routeByWord });
  const positives = ['missed', ...Array.from({ length: 9 }, (_, index) => `alpha ${index}`)];
  const project = tempProject({ ...skills, ...triggerSet('alpha', positives, []) }, server.env);
  const run = await project.edd('eval', '--shard', '1/2', '--json');
  expect([run.code, run.json().summary]).toMatchObject([0, { total: 5, failed: 1 }]);
});

test.each([
  'google-gla:gemini-3.8-flash',
  'google-vertex:gemini-3.8-flash',
  'anthropic:claude-sonnet-4-5',
  'openai:qwen3',
])('the built command line reaches %s', async (model) => {
  const server = await modelServer({ respond: routeByWord });
  const run = await tempProject({ ...skills, ...triggerSet('alpha') }, server.env).edd(
    'eval',
    '--json',
    '--model',
    model,
  );
  expect(run.json()).toMatchObject({ status: 'passed', model });
});

test('a description that comes from outside the code is never served from a cache', async () => {
  const server = await modelServer();
  const [[file, source]] = Object.entries(functionSkill('alpha', "return '';"));
  const project = tempProject(
    {
      [file]: `${source}\nSKILL_METADATA.description = process.env.SAYS;`,
      ...triggerSet('alpha', [], ['hi']),
    },
    server.env,
  );
  for (const SAYS of ['one', 'two']) await project.start(['eval', '--trials', '1'], { SAYS }).done;
  expect(server.requests.map(({ tools }) => tools[0].description)).toEqual(['one', 'two']);
});

test('a model that invents a skill is said to have done so', async () => {
  const server = await modelServer({
    respond: () => ({ calls: [{ name: 'load_skill', args: { skill_name: '5' } }] }),
  });
  const run = await tempProject({ ...skills, ...triggerSet('beta', ['beta'], []) }, server.env).edd('eval');
  expect(run.stdout).toContain('the model chose "5", which is no skill');
});
