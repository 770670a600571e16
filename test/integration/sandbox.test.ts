import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { NO_USAGE } from '../../src/core/usage.ts';
import { createHost } from '../../src/skills/host/host.ts';
import { createSkillRunner } from '../../src/skills/runner.ts';
import { sandboxChannel } from '../../src/skills/sandbox/channel.ts';
import { runSandboxed, shellCommand } from '../../src/skills/sandbox/sandbox.ts';
import { SkillsState } from '../../src/skills/state.ts';
import { type Files, functionSkill, tempProject } from '../support/project.ts';

const PRIVATE = { '.env': 'A=private', 'evalsets/a/unit.json': 'private', 'notes.txt': 'private' };

function stubEnv(name: string, value: string) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

async function loopbackServer() {
  const seen: unknown[] = [];
  const server = createServer((request, response) => response.end(String(seen.push(request.url))));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return { seen, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}

describe('runSandboxed', () => {
  function setUp(files: Files = {}) {
    const [project, workspace] = [tempProject({ ...PRIVATE, ...files }), tempProject()];
    const run = (command: string, options = {}) =>
      runSandboxed(command, { project, workspace: workspace.root, timeoutMs: 30_000, ...options });
    return { project, workspace, run };
  }

  test('a command works in its workspace', async () => {
    const { workspace, run } = setUp();
    const result = await run(`echo 'é!' > a.txt; cat a.txt; echo oops >&2; exit 3`);
    expect(result).toEqual({ exitCode: 3, stdout: 'é!\n', stderr: 'oops\n', stopped: undefined });
    expect(workspace.read('a.txt')).toBe('é!\n');
  });

  test("of the user's files it reads only what it is given, and changes none", async () => {
    const { project, run } = setUp({ 'open/a.txt': 'public', 'open/evals/evals.json': 'private' });
    const home = tempProject({ 'a.txt': 'private' });
    stubEnv('HOME', home.root);
    const inProject = [...Object.keys(PRIVATE), 'open/evals/evals.json', 'open/a.txt'];
    const files = [...inProject.map((file) => project.path(file)), home.path('a.txt')];
    const readable = [project.path('open')];
    expect((await run(shellCommand(['cat', ...files]), { readable })).stdout).toBe('public');
    await run(`echo changed | ${shellCommand(['tee', ...files, project.path('new')])}`, { readable });
    expect(inProject.map(project.read)).not.toContain('changed\n');
    expect([home.read('a.txt'), project.exists('new')]).toEqual(['private', false]);
  });

  test('it has no keys and no network', async () => {
    const { run } = setUp();
    stubEnv('GEMINI_API_KEY', 'not-for-commands');
    expect((await run('env')).stdout).not.toContain('not-for-commands');
    const { url, seen } = await loopbackServer();
    const { stdout } = await run(`node -e 'fetch("${url}").catch(() => console.log("cut off"))'`);
    expect([stdout, seen]).toEqual(['cut off\n', []]);
  });

  test('interpreters under the home folder work, but what lies beside them stays hidden', async () => {
    const { run } = setUp();
    const home = tempProject({ '.tool/lib/a.txt': 'library', '.tool/credentials.toml': 'private' });
    mkdirSync(home.path('.tool/bin'));
    stubEnv('HOME', home.root);
    stubEnv('PATH', `${home.path('.tool/bin')}:${process.env.PATH}`);
    const files = ['lib/a.txt', 'credentials.toml'].map((file) => home.path('.tool', file));
    expect((await run(shellCommand(['cat', ...files]))).stdout).toBe('library');
  });

  test.each(['time', 'abort', 'exit'])('the whole tree ends on %s', async (end) => {
    const { workspace, run } = setUp();
    const controller = new AbortController();
    const ticking = '(while :; do echo >> ticks; sleep 0.02; done) & until [ -s ticks ]; do :; done';
    const result = run(end === 'exit' ? ticking : `${ticking}; wait`, {
      timeoutMs: end === 'time' ? 1500 : 30_000,
      signal: controller.signal,
    }).catch((error) => error);
    await vi.waitFor(() => workspace.read('ticks'), 10_000);
    if (end === 'abort') controller.abort();
    const expected = { time: { stopped: 'It did not finish in 1.5 s.' }, abort: { name: 'AbortError' } }[end];
    expect(await result).toMatchObject(expected ?? { exitCode: 0 });
    await sleep(100);
    const ticks = workspace.read('ticks');
    await sleep(200);
    expect(workspace.read('ticks')).toBe(ticks);
  });

  test('many run at once, each in a workspace of its own', async () => {
    const setUps = Array.from({ length: 12 }, () => setUp());
    const results = await Promise.all(setUps.map(({ run }, index) => run(`touch ${index}; ls`)));
    expect(results.map(({ stdout }) => stdout)).toEqual(setUps.map((_, index) => `${index}\n`));
  });

  test.runIf(process.platform === 'linux')('with no bubblewrap, nothing runs', async () => {
    const { workspace, run } = setUp();
    const programs = tempProject();
    for (const name of ['bash', 'which', 'touch']) symlinkSync(`/usr/bin/${name}`, programs.path(name));
    stubEnv('PATH', programs.root);
    await expect(run('touch ran')).rejects.toMatchObject({
      code: 'NO_SANDBOX',
      incomplete: true,
      hint: expect.stringContaining('apt install bubblewrap'),
    });
    expect(readdirSync(workspace.root)).toEqual([]);
  });
});

describe('sandboxChannel', () => {
  async function sandboxed(body: string, files: Files = {}) {
    const project = tempProject({ ...PRIVATE, ...functionSkill('a', body), ...files });
    const state = new SkillsState(project.root);
    const host = createHost(await sandboxChannel(state.project, { readable: [state.get('a').path] }));
    onTestFinished(host.close);
    const runner = createSkillRunner({ project: state.project, dependency: state.get, host, timeout: 1 });
    const reply = { message: { text: 'answer', calls: [] }, usage: NO_USAGE };
    const models = () => ({ id: 'scripted', generate: async () => reply as never });
    return { project, run: (text: string) => runner.run(state.get('a'), { text }, { models }) };
  }

  test("code has its assets, its packages and the parent's model", async () => {
    const { run } = await sandboxed(
      `(await import('node:fs')).writeSync(1, 'noise');
      const { text } = await context.request('Hi').execute();
      return [context.skill.loadAsset('a.txt'), (await import('pkg')).default, text, params.text.length].join();`,
      { 'skills/a/assets/a.txt': 'asset', 'node_modules/pkg/index.js': 'module.exports = "package";' },
    );
    expect(await run('試'.repeat(1e6))).toMatchObject({ output: 'asset,package,answer,1000000' });
  });

  test('code cannot read or change the project', async () => {
    const { project, run } = await sandboxed(
      `const fs = await import('node:fs');
      try { return fs.readFileSync(params.text, 'utf8'); } finally { fs.rmSync(params.text); }`,
      { 'skills/a/tests/held-out.json': 'private' },
    );
    for (const file of [...Object.keys(PRIVATE), 'skills/a/tests/held-out.json']) {
      expect(await run(project.path(file))).toMatchObject({ error: { code: 'THREW' } });
      expect(project.exists(file)).toBe(true);
    }
  });

  test('a loop or a crash costs one call', async () => {
    const { run } = await sandboxed(
      `while (params.text === 'loop'); if (params.text === 'crash') process.abort(); return 'fine';`,
    );
    const results = await Promise.all(['loop', 'ok', 'crash', 'ok'].map(run));
    expect(results.map((result) => (result.error ? result.error.code : result.output))).toEqual([
      'TIMED_OUT',
      'fine',
      'CRASHED',
      'fine',
    ]);
  });
});
