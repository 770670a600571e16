import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../src/core/package.ts';
import { routeByWord, triggerSet, unitSet } from './support/cases.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, hasGit, instructionSkill, tempProject } from './support/project.ts';

const echo = [{ id: 'echo', input: { text: 'a' }, expect: 'a' }];
const files = {
  'lib.ts': 'export const same = (text: string) => text;',
  ...functionSkill('alpha', `return (await import('../../../lib.ts')).same(params.text);`),
  ...functionSkill('caller', `return context.call('alpha', params);`, { dependencies: ['alpha'] }),
  ...functionSkill('other', 'return params.text;'),
  ...instructionSkill('beta', 'Does beta work.'),
  ...unitSet('alpha', echo),
  ...unitSet('caller', echo),
  ...unitSet('other', echo),
  ...triggerSet('beta', ['beta'], []),
};

describe.runIf(hasGit)('--changed', () => {
  async function repository() {
    const project = tempProject(files, (await modelServer({ respond: routeByWord })).env);
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
        cwd: project.root,
      });
    git('init', '-q');
    git('add', '.');
    git('commit', '-qm', 'Start');
    const changed = async () => {
      const run = await project.edd('eval', '--changed', 'HEAD', '--json');
      return [run.code, ...(run.json().cases ?? []).map(({ skill }) => skill)];
    };
    return { project, changed };
  }

  test.each([
    ['nothing', { 'README.md': 'hello' }, [0]],
    [
      'an import, which reaches dependents',
      { 'lib.ts': 'export const same = () => "b";' },
      [1, 'alpha', 'caller'],
    ],
    ['logic alone', functionSkill('other', 'return String(params.text);'), [0, 'other']],
    [
      'a description, which reaches all triggers',
      functionSkill('other', 'return params.text;', { description: 'New.' }),
      [0, 'beta', 'other'],
    ],
    ['an import that no longer compiles', { 'lib.ts': 'export const same = (;' }, [1, 'alpha', 'caller']],
    ['instructions alone', instructionSkill('beta', 'Does beta work.', 'New steps.'), [0]],
    ['an evalset', unitSet('other', [{ ...echo[0], id: 'renamed' }]), [0, 'other']],
    ['a new skill with no evalset', instructionSkill('gamma', 'Does gamma work.'), [2, 'beta']],
  ])('%s', async (_, edit, expected) => {
    const { project, changed } = await repository();
    project.write(edit);
    expect(await changed()).toEqual(expected);
  });

  test("deleting a skill's evalsets does not pass", async () => {
    const { project, changed } = await repository();
    rmSync(project.path('evalsets/other'), { recursive: true });
    expect(await changed()).toEqual([2]);
  });

  test('a deleted skill reaches all triggers, and an unknown ref is refused', async () => {
    const { project, changed } = await repository();
    for (const folder of ['skills/other', 'evalsets/other'])
      rmSync(project.path(folder), { recursive: true });
    expect(await changed()).toEqual([0, 'beta']);
    expect((await project.edd('eval', '--changed', 'no-such-branch')).code).toBe(2);
  });
});

test('--watch reruns what an edit touches, and outlives a file saved half written', async () => {
  const project = tempProject(files);
  const { child, output, done } = project.start(['eval', '--watch', '--model', 'offline']);
  let seen = 0;
  async function nextRound(edit) {
    project.write(edit);
    await expect.poll(() => output.stdout.slice(seen), { timeout: 20_000 }).toContain('Watching');
    const text = output.stdout.slice(seen);
    seen = output.stdout.length;
    return text;
  }
  expect(await nextRound({})).toContain('other');
  const afterImport = await nextRound({ 'lib.ts': 'export const same = () => "b";' });
  expect(afterImport).toMatch(/alpha[\s\S]*caller/);
  expect(afterImport).not.toMatch(/other|beta/);
  await nextRound({ 'evalsets/other/unit.evalset.json': '{"cases": [' });
  expect(output.stderr).toContain('Not valid JSON');
  expect(await nextRound(unitSet('other', echo))).toContain('other');
  child.kill('SIGINT');
  expect((await done).code).toBe(130);
});

test('edd-agent-tools/vitest declares a test for each case, and runs only those selected', () => {
  const project = tempProject({
    ...files,
    ...unitSet('other', [...echo, { id: 'wrong', input: { text: 'a' }, expect: 'b' }]),
    'evals.test.mjs': `import { testEvalsets } from 'edd-agent-tools/vitest';\ntestEvalsets({ model: 'offline' });`,
  });
  mkdirSync(project.path('node_modules'));
  symlinkSync(packagePath(), project.path('node_modules/edd-agent-tools'), 'junction');
  function vitest(...args) {
    const command = [packagePath('node_modules/vitest/vitest.mjs'), 'run', '--reporter=json', ...args];
    return JSON.parse(spawnSync(process.execPath, command, { cwd: project.root, encoding: 'utf8' }).stdout);
  }
  expect(vitest()).toMatchObject({ numPassedTests: 3, numFailedTests: 1, numPendingTests: 1 });
  expect(vitest('-t', 'alpha unit')).toMatchObject({ numPassedTests: 1, success: true });
});
