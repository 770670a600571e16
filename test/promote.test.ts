import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { routeByWord, triggerSet, unitSet } from './support/cases.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, instructionSkill, tempProject } from './support/project.ts';

const ready = (name, body = 'return params.text;', metadata = {}) => ({
  ...functionSkill(name, body, metadata),
  ...unitSet(name, [{ id: 'echo', input: { text: 'a' }, expect: 'a' }]),
  ...triggerSet(name),
});

async function setUp(files, respond = routeByWord) {
  const server = await modelServer({ respond });
  const project = tempProject(files, server.env);
  const standing = async () =>
    Object.fromEntries(
      (await project.edd('list', '--json')).json().skills.map(({ name, status }) => [name, status]),
    );
  return { server, project, standing, edd: project.edd };
}

test('promote mounts with evidence, check holds, and demote undoes it', async () => {
  const { project, edd, standing, server } = await setUp({
    ...ready('alpha'),
    ...instructionSkill('beta', 'Does beta work.'),
    ...triggerSet('beta'),
  });
  expect((await edd('check')).code).toBe(2);
  expect((await edd('promote', '--all')).code).toBe(0);
  expect(project.readJson('skills.json').entries.map(({ path }) => path)).toEqual([
    'skills/alpha',
    'skills/beta',
  ]);
  expect(project.readJson('skills_state.json')).toMatchObject({
    entries: [{ path: 'skills' }],
    skills: {
      alpha: {
        tier: 1,
        evidence: {
          model: 'gemini-4-hydrogen',
          figures: { recall: 1 },
        },
      },
    },
  });
  const asked = server.requests.length;
  expect((await edd('check', '--json')).json()).toMatchObject({ status: 'passed', covered: 2 });
  expect(server.requests).toHaveLength(asked);

  await edd('demote', 'beta');
  expect(await standing()).toEqual({ alpha: 'promoted', beta: 'draft' });
  expect(project.readJson('skills.json').entries).toHaveLength(1);
  expect((await edd('check')).stdout).toMatch(/beta is no longer mounted[\s\S]*edd promote alpha/);
});

test('evidence is tied to the content, the evalsets and the model, but not to line ends', async () => {
  const shared = 'export const same = (text: string) => text;\n';
  const { project, edd, standing } = await setUp({
    ...ready('alpha', `return (await import('../../../lib.ts')).same(params.text);`),
    'lib.ts': shared,
  });
  await edd('promote', 'alpha');
  const entry = 'skills/alpha/scripts/index.ts';
  project.write({ [entry]: `\uFEFF${project.read(entry).replaceAll('\n', '\r\n')}` });
  expect((await edd('check')).code).toBe(0);

  project.write({ 'lib.ts': `${shared}// edited` });
  expect([await standing(), (await edd('check')).code]).toEqual([{ alpha: 'stale' }, 1]);
  project.write({ 'lib.ts': shared, 'skills/alpha/assets/new.md': '' });
  expect(await standing()).toEqual({ alpha: 'stale' });
  rmSync(project.path('skills/alpha/assets'), { recursive: true });

  project.write({
    'edd.config.json': { model: 'gemini-3.8-flash' },
    'evalsets/alpha/trigger.evalset.config.json': { threshold_accuracy: 0.5 },
  });
  expect(await standing()).toEqual({ alpha: 'promoted' });
  expect((await edd('check')).stdout).toMatch(
    /config\.json is new[\s\S]*now gemini-3\.8-flash[\s\S]*Run: edd promote alpha/,
  );
  await edd('promote', 'alpha');
  expect((await edd('check')).code).toBe(0);
});

test('a gate that cannot be met says so before any request', async () => {
  const { edd, server, project } = await setUp({
    ...ready('alpha'),
    ...functionSkill('thin', 'return "";'),
    ...triggerSet('thin', ['thin']),
  });
  const thin = await edd('promote', 'thin');
  expect([thin.code, thin.stdout]).toEqual([
    1,
    expect.stringMatching(/needs 3 queries that should trigger it, and it has 1[\s\S]*1 unit case/),
  ]);
  project.write(
    unitSet(
      'alpha',
      Array.from({ length: 20 }, (_, id) => ({ id, input: { text: 'a' }, expect: 'a' })),
    ),
  );
  expect((await edd('promote', 'alpha', '--tier', '2')).stdout).toContain('20 unit cases, and it has 1');
  expect((await edd('promote', 'alpha', '--tier', '3')).stderr).toContain('--yes');
  expect(server.requests).toEqual([]);
});

test('an outage neither promotes nor refuses', async () => {
  const { edd, project } = await setUp(ready('alpha'), () => ({ fault: 'safety' }));
  const run = await edd('promote', 'alpha', '--json');
  expect([run.code, run.json().skills[0].status, project.exists('skills.json')]).toEqual([3, 'error', false]);
});

test("offline is provisional, and never replaces a model's evidence", async () => {
  const { edd, project } = await setUp({
    ...ready('alpha'),
    ...instructionSkill('beta', 'Does beta work.'),
    ...triggerSet('beta'),
  });
  expect((await edd('promote', 'alpha', '--model', 'offline')).stdout).toContain('provisional');
  expect((await edd('list', '--json')).json().skills[0]).toMatchObject({ tier: 1, provisional: true });
  expect((await edd('check')).code).toBe(0);
  expect((await edd('promote', 'beta', '--model', 'offline')).code).toBe(3);
  await edd('promote', 'alpha');
  const earned = project.read('skills_state.json');
  expect((await edd('promote', 'alpha', '--model', 'offline', '--json')).json().skills[0].status).toBe(
    'kept',
  );
  expect(project.read('skills_state.json')).toBe(earned);
});

test('promotions at once lose neither, nor any key that edd does not know', async () => {
  const state = {
    entries: [{ path: 'skills', name: 'tool' }],
    agents: {},
    skills: { one: { tier: 2, owner: 'qa' } },
  };
  const names = ['one', 'two', 'three'];
  const { edd, project, standing } = await setUp(
    Object.assign({ 'skills_state.json': state }, ...names.map((name) => ready(name))),
  );
  expect((await standing()).one).toBe('unverified');
  await Promise.all(names.map((name) => edd('promote', name, '--model', 'offline')));
  expect(project.readJson('skills.json').entries).toHaveLength(3);
  expect(project.readJson('skills_state.json')).toMatchObject({
    ...state,
    skills: { one: { tier: 1, owner: 'qa' } },
  });
});

test("another tool's skills.json is never overwritten", async () => {
  const { edd, project } = await setUp({ ...ready('alpha'), 'skills.json': ['theirs'] });
  expect((await edd('promote', 'alpha', '--model', 'offline')).code).toBe(2);
  expect([project.readJson('skills.json'), project.exists('skills_state.json')]).toEqual([['theirs'], false]);
});

test('a skill is mounted only with the skills that it calls', async () => {
  const { edd } = await setUp({
    ...ready('inner'),
    ...ready('outer', `return context.call('inner', params);`, { dependencies: ['inner'] }),
  });
  expect((await edd('promote', 'outer', '--model', 'offline')).stdout).toContain('edd promote inner outer');
  expect((await edd('promote', 'inner', 'outer', '--model', 'offline')).code).toBe(0);
});

describe('evidence covers all that decided it', () => {
  const offline = ['promote', 'alpha', '--model', 'offline'];

  test('a SKILL.md that is a link', async () => {
    const [[file, text]] = Object.entries(instructionSkill('beta', 'Does beta work.'));
    const { edd, project, standing } = await setUp({
      'docs/beta.md': text,
      'skills/beta/notes.md': '',
      ...triggerSet('beta'),
    });
    symlinkSync(project.path('docs/beta.md'), project.path(file));
    await edd('promote', 'beta');
    project.write({ 'docs/beta.md': `${text}More.` });
    expect(await standing()).toEqual({ beta: 'stale' });
  });

  test("an alias of tsconfig.json, and a custom check's import", async () => {
    const paths = (target) => ({ 'tsconfig.json': { compilerOptions: { paths: { '@same': [target] } } } });
    const { edd, project, standing } = await setUp({
      ...ready('alpha', `return (await import('@same')).default(params.text);`),
      ...unitSet('alpha', [{ input: { text: 'a' }, expect: { custom: 'check.ts' } }]),
      'evalsets/alpha/check.ts': "export { default } from '../../helper.ts';",
      'helper.ts': "export default ({ output }) => ({ passed: output === 'a' });",
      'one.ts': 'export default (text) => text;',
      'two.ts': "export default () => 'wrong';",
      ...paths('./one.ts'),
    });
    await edd(...offline);
    project.write({ 'helper.ts': `${project.read('helper.ts')} // edited` });
    expect((await edd('check')).stdout).toContain('helper.ts changed');
    project.write(paths('./two.ts'));
    expect([await standing(), (await edd(...offline)).code]).toEqual([{ alpha: 'stale' }, 1]);
  });

  test('an asset that git ignores earns nothing', async () => {
    const files = { 'skills/alpha/assets/a.txt': 'a', 'skills/alpha/.gitignore': 'a.txt' };
    const { edd } = await setUp({ ...ready('alpha', `return context.skill.loadAsset('a.txt');`), ...files });
    expect([(await edd(...offline)).code, (await edd('lint')).stdout]).toEqual([
      1,
      expect.stringContaining('git ignores it'),
    ]);
  });

  test('the place that skills.json gives', async () => {
    const { edd, project } = await setUp(ready('alpha'));
    await edd(...offline);
    renameSync(project.path('skills/alpha'), project.path('skills/moved'));
    expect((await edd('check')).stdout).toContain('skills.json does not list it where it is');
  });

  test('a judge that is offline decides nothing', async () => {
    const { edd } = await setUp({
      ...ready('alpha'),
      ...unitSet('alpha', [{ input: { text: 'a' }, expect: { rubric: 'Is a' } }]),
    });
    expect((await edd('promote', 'alpha', '--judge', 'offline')).code).toBe(3);
  });
});

describe('among neighbours', () => {
  const grabs = (query, times = Number.POSITIVE_INFINITY) => {
    let left = times;
    return (request) =>
      request.text.includes(query) && request.tools.some(({ name }) => name === 'thief') && left-- > 0
        ? { calls: [{ name: 'thief', args: {} }] }
        : routeByWord(request);
  };

  test('a newcomer that takes a query is refused, and both are named', async () => {
    const { edd, standing } = await setUp({ ...ready('alpha'), ...ready('thief') }, grabs('second alpha'));
    await edd('promote', 'alpha');
    const run = await edd('promote', 'thief');
    expect([run.code, run.stdout]).toEqual([
      1,
      expect.stringContaining('thief takes "the second alpha request" from alpha'),
    ]);
    expect(await standing()).toEqual({ alpha: 'promoted', thief: 'draft' });
  });

  test('promoting the victim with it does not let a thief in, even within the threshold', async () => {
    const queries = ['second alpha', ...Array.from({ length: 10 }, (_, index) => `alpha ${index}`)];
    const { edd, project, standing } = await setUp(
      { ...ready('alpha'), ...triggerSet('alpha', queries), ...ready('thief') },
      grabs('second alpha'),
    );
    await edd('promote', 'alpha');
    project.write(functionSkill('alpha', 'return String(params.text);'));
    await edd('promote', 'alpha', 'thief');
    expect(await standing()).toEqual({ alpha: 'promoted', thief: 'draft' });
  });

  test('a theft that fresh trials do not confirm is noise', async () => {
    const { edd } = await setUp({ ...ready('alpha'), ...ready('thief') }, grabs('second alpha', 2));
    await edd('promote', 'alpha');
    expect((await edd('promote', 'thief')).code).toBe(0);
  });

  test('in a set the thief is refused, and its victim is judged again without it', async () => {
    const { edd, standing } = await setUp({ ...ready('alpha'), ...ready('thief') }, grabs('second alpha'));
    expect((await edd('promote', '--all')).code).toBe(1);
    expect(await standing()).toEqual({ alpha: 'promoted', thief: 'draft' });
    expect((await edd('check')).code).toBe(0);
  });

  test("a harmless newcomer renews its neighbours' evidence", async () => {
    const { edd } = await setUp({ ...ready('alpha'), ...ready('beta') });
    await edd('promote', 'alpha');
    expect((await edd('promote', 'beta', '--json')).json().renewed).toEqual(['alpha']);
    expect((await edd('check')).code).toBe(0);
  });
});
