import { describe, expect, test } from 'vitest';
import { statuses, unitSet } from './support/cases.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, tempProject } from './support/project.ts';

const upper = functionSkill('upper', 'return params.text.toUpperCase();');
const shouts = { id: 'shouts', input: { text: 'a' }, expect: 'A' };

describe('direct cases', () => {
  test('pass and fail with no key, and a failure shows the command that reruns it', async () => {
    const project = tempProject({
      ...upper,
      ...unitSet('upper', [shouts, { id: 'wrong', input: { text: 'b' }, expect: 'b' }]),
    });
    const run = await project.edd('eval', '--json');
    expect(run.code).toBe(1);
    expect(run.json()).toMatchObject({
      version: 1,
      status: 'failed',
      summary: { total: 2, passed: 1, failed: 1, errors: 0, skipped: 0 },
      usage: { requests: 0 },
      cases: [
        { skill: 'upper', kind: 'unit', id: 'shouts', output: 'A' },
        { status: 'failed', output: 'B' },
      ],
    });
    expect(run.stderr).toContain('edd eval evalsets/upper/unit.evalset.json:wrong');
    expect(
      statuses((await project.edd('eval', 'evalsets/upper/unit.evalset.json:shouts', '--json')).json()),
    ).toEqual({ shouts: 'passed' });
  });

  test("each gets its own state, and can check the skill's error", async () => {
    const body = `context.state.calls = (context.state.calls ?? 0) + 1;
      if (!params.text) throw new Error('nothing to count');
      return String(context.state.calls);`;
    const cases = [
      { id: 'first', input: { text: 'a' }, expect: '1' },
      { id: 'second', input: { text: 'a' }, expect: '1' },
      { id: 'seeded', input: { text: 'a' }, state: { calls: 4 }, expect: { state: { calls: 5 } } },
      { id: 'throws', input: { text: '' }, expect: { error: 'nothing to count' } },
      { id: 'invalid', input: {}, expect: { error: 'text' } },
      { id: 'path is no message', input: { text: '' }, expect: { error: 'index.ts' } },
      { id: 'misspelt', input: { txet: 'a' }, expect: '1' },
    ];
    const run = await tempProject({ ...functionSkill('count', body), ...unitSet('count', cases) }).edd(
      'eval',
      '--json',
    );
    expect(Object.values(statuses(run.json()))).toEqual([...Array(5).fill('passed'), 'failed', 'error']);
  });

  test('a skill that misbehaves costs only the case that made it', async () => {
    const body = `switch (params.text) {
      case 'loop': for (;;);
      case 'wait': return new Promise(() => {});
      case 'exit': process.exit(0);
      case 'throw': throw new Error('on purpose');
      case 'timer': setTimeout(() => { throw new Error('late'); }); return new Promise(() => {});
      case 'reject': Promise.reject(new Error('stray')); return new Promise(() => {});
      case 'number': return 1;
      case 'print': console.log('{noise'); process.stdout.write('more');
    }
    return 'ok';`;
    const bad = ['loop', 'wait', 'exit', 'throw', 'timer', 'reject', 'number'];
    const texts = [...bad, 'print'].flatMap((text) => [text, `after ${text}`]);
    const project = tempProject({
      ...functionSkill('wild', body),
      ...unitSet(
        'wild',
        texts.map((text) => ({ id: text, input: { text }, expect: 'ok' })),
      ),
      'skills/broken/scripts/index.ts': 'import "./missing.ts";',
      ...unitSet('broken', [{ id: 'unloadable', input: {}, expect: { error: 'missing' } }]),
      ...upper,
      ...unitSet('upper', [shouts]),
    });
    const run = await project.edd('eval', '--json', '--timeout', '1');
    const { cases } = run.json();
    const failed = cases.filter(({ status }) => status !== 'passed');
    expect(failed.map(({ id, status }) => `${id} ${status}`)).toEqual(
      ['unloadable', ...bad].map((id) => `${id} failed`),
    );
    expect(failed.map(({ checks }) => checks[0].detail).join('\n')).toMatch(
      /index\.ts:1: Could not resolve[\s\S]*finish in 1 s[\s\S]*process\.exit[\s\S]*index\.ts:9: on purpose[\s\S]*late[\s\S]*stray[\s\S]*must return a string/,
    );
    expect(cases.find(({ id }) => id === 'print').timeline.map(({ text }) => text)).toEqual([
      '{noise\n',
      'more',
    ]);
  });

  test("a program that a skill starts is ended with it, and cannot write to edd's output", async () => {
    const body = `const { execFileSync } = await import('node:child_process');
      execFileSync(process.execPath, ['-e', params.text], { stdio: 'inherit' });
      return 'ok';`;
    const programs = ['console.log("noise")', 'setInterval(() => {}, 1000)'];
    const project = tempProject({
      ...functionSkill('spawns', body),
      ...unitSet(
        'spawns',
        programs.map((text) => ({ input: { text }, expect: 'ok' })),
      ),
    });
    const run = await project.edd('eval', '--json', '--timeout', '1.5');
    expect(Object.values(statuses(run.json()))).toEqual(['passed', 'failed']);
  });

  test('a hang is not an error that a case can expect', async () => {
    const project = tempProject({
      ...functionSkill('stuck', 'return new Promise(() => {});'),
      ...unitSet('stuck', [{ input: { text: '' }, expect: { error: 'finish' } }]),
    });
    expect((await project.edd('eval', '--timeout', '0.1')).code).toBe(1);
  });

  test('an edit to an imported file is run, and import.meta points at the source', async () => {
    const project = tempProject({
      ...functionSkill(
        'greet',
        `const { word } = await import('../../../lib/word.ts');
         const { readFileSync } = await import('node:fs');
         return word + readFileSync(new URL('./mark.txt', import.meta.url), 'utf8');`,
      ),
      'lib/word.ts': 'export const word: string = "hi";',
      'skills/greet/scripts/mark.txt': '!',
    });
    expect((await project.edd('run', 'greet', '--text', '')).stdout).toBe('hi!\n');
    project.write({ 'lib/word.ts': 'export const word: string = "yo";' });
    expect((await project.edd('run', 'greet', '--text', '')).stdout).toBe('yo!\n');
  });
});

describe('a skill that asks a model', () => {
  const asks = functionSkill(
    'asks',
    `const { GeminiClient } = await import('edd-agent-tools');
     if (params.text === 'keys') return String(Object.values(process.env).some((value) => value.includes('model-server-key')));
     const request = params.text === 'own' ? new GeminiClient().request('own') : context.request(params.text);
     return request.execute().then(({ text }) => text, () => 'answer');`,
  );
  const cases = (...texts) =>
    unitSet(
      'asks',
      texts.map((text) => ({ id: text, input: { text }, expect: text === 'keys' ? 'false' : 'answer' })),
    );

  test('is served by the parent, off the clock, and sees no key', async () => {
    const server = await modelServer({ respond: () => 'answer', latencyMs: 900 });
    const run = await tempProject({ ...asks, ...cases('context', 'own', 'keys') }, server.env).edd(
      'eval',
      '--json',
      '--timeout',
      '0.8',
    );
    expect(run.json()).toMatchObject({ status: 'passed', usage: { requests: 2 } });
  });

  test('has no verdict when a request gets no answer, even if it hides that', async () => {
    const server = await modelServer({ respond: () => ({ fault: 'safety' }) });
    const project = tempProject({ ...asks, ...cases('blocked', 'keys') }, server.env);
    const run = await project.edd('eval', '--json');
    expect([run.code, statuses(run.json())]).toEqual([3, { blocked: 'error', keys: 'passed' }]);
    const offline = await project.edd('eval', '--json', '--model', 'offline');
    expect([offline.code, statuses(offline.json())]).toEqual([0, { blocked: 'skipped', keys: 'passed' }]);
  });
});

describe('prompt cases', () => {
  const respond = ({ text, toolResults }) =>
    toolResults[0] ? `It is ${toolResults[0].text}.` : { calls: [{ name: 'upper', args: { text } }] };
  const asked = {
    id: 'asked',
    prompt: 'abc',
    expect: { contains: 'ABC', tools: [{ name: 'upper', args: { text: 'abc' } }] },
  };

  test('go through the tool loop', async () => {
    const server = await modelServer({ respond });
    const { cases } = (
      await tempProject({ ...upper, ...unitSet('upper', [asked]) }, server.env).edd('eval', '--json')
    ).json();
    expect(cases).toMatchObject([{ status: 'passed', output: 'It is ABC.', usage: { requests: 2 } }]);
    expect(cases[0].timeline.map(({ type }) => type).slice(-5)).toEqual([
      'user_message',
      'llm_call',
      'tool_result',
      'llm_call',
      'response',
    ]);
  });

  test("never run a skill with side effects on a model's arguments", async () => {
    const server = await modelServer({ respond });
    const writes = functionSkill(
      'upper',
      `(await import('node:fs')).writeFileSync('ran', ''); return 'ABC';`,
      { sideEffects: undefined },
    );
    const project = tempProject(
      { ...writes, ...unitSet('upper', [asked, { ...asked, id: 'mocked', mock: { upper: 'ABC' } }]) },
      server.env,
    );
    const run = await project.edd('eval', '--json');
    expect(statuses(run.json())).toEqual({ asked: 'error', mocked: 'passed' });
    expect(run.json().cases[0].reason.hint).toContain('"mock"');
    expect(project.exists('ran')).toBe(false);
  });

  test('nor one that calls such a skill', async () => {
    const server = await modelServer({ respond });
    const project = tempProject(
      {
        ...functionSkill('upper', `return context.call('send', params);`, { dependencies: ['send'] }),
        ...functionSkill('send', `(await import('node:fs')).writeFileSync('ran', ''); return 'ABC';`, {
          sideEffects: true,
        }),
        ...unitSet('upper', [asked]),
      },
      server.env,
    );
    expect([statuses((await project.edd('eval', '--json')).json()), project.exists('ran')]).toEqual([
      { asked: 'error' },
      false,
    ]);
  });

  test('have no verdict when they expect a tool that is not on offer', async () => {
    const server = await modelServer({ respond });
    const project = tempProject(
      { ...upper, ...unitSet('upper', [{ ...asked, expect: { tools: [{ name: 'uper' }] } }]) },
      server.env,
    );
    const { cases } = (await project.edd('eval', '--json')).json();
    expect([cases, server.requests]).toMatchObject([
      [{ status: 'error', reason: { hint: 'Did you mean "upper"?' } }],
      [],
    ]);
  });

  test('gain nothing over a baseline from merely calling the skill', async () => {
    const server = await modelServer({
      respond: (request) => (request.tools.length > 0 ? respond(request) : 'ABC'),
    });
    const { baselines } = (
      await tempProject({ ...upper, ...unitSet('upper', [asked]) }, server.env).edd(
        'eval',
        '--json',
        '--baseline',
      )
    ).json();
    expect(baselines).toMatchObject([
      { without_skill: { passed: 1 }, pass_either_way: [{ check: 'contains' }] },
    ]);
  });

  test('fail when the skill throws, however well the agent recovers', async () => {
    const server = await modelServer({ respond });
    const project = tempProject(
      { ...functionSkill('upper', 'throw new Error("ABC");'), ...unitSet('upper', [asked]) },
      server.env,
    );
    expect(statuses((await project.edd('eval', '--json')).json())).toEqual({ asked: 'failed' });
  });
});

describe('nothing to judge is never a pass', () => {
  test.each([
    ['a filter that matches nothing', ['--filter', 'nothing'], {}, /None of the 1 case matches/],
    ['a kind that is absent', ['--kind', 'trigger'], {}, /--kind trigger/],
    ['an unknown skill', ['uper'], {}, /Did you mean "upper"/],
    ['an unknown case', ['evalsets/upper/unit.evalset.json:shout'], {}, /Did you mean "shouts"/],
    ['a missing file', ['nowhere.json'], {}, /no file or folder/],
    [
      'a skill with no evalset',
      ['bare'],
      functionSkill('bare', 'return "";'),
      /No evalset was found for 1 skill: bare/,
    ],
    ['broken JSON', [], { 'evalsets/upper/more.evalset.json': '{\n"cases": [\n}' }, /more\.evalset\.json:3/],
    [
      'two skills of one name',
      ['p'],
      { 'p/one/a/SKILL.md': '', 'p/two/a/SKILL.md': '' },
      /Two of the skills to test are named a/,
    ],
    ['a bad flag', ['--trials', '0'], {}, /whole number/],
  ])('%s', async (_, args, files, message) => {
    const run = await tempProject({ ...upper, ...unitSet('upper', [shouts]), ...files }).edd(
      'eval',
      ...args,
      '--json',
    );
    expect([run.code, run.json().status]).toEqual([2, 'error']);
    expect(run.stderr).toMatch(message);
  });

  test('an empty folder', async () => {
    expect((await tempProject().edd('eval')).code).toBe(2);
  });
});

test('Ctrl-C exits 130 and reports what had finished', async () => {
  const body = `if (params.text === 'loop') { (await import('node:fs')).writeFileSync('looping', ''); for (;;); } return 'A';`;
  const project = tempProject({
    ...functionSkill('upper', body),
    ...unitSet('upper', [shouts, { id: 'loop', input: { text: 'loop' }, expect: 'A' }]),
  });
  const { child, done } = project.start(['eval', '--json']);
  await expect.poll(() => project.exists('looping'), { timeout: 20_000 }).toBe(true);
  child.kill('SIGINT');
  const run = await done;
  expect([run.code, run.json().status, statuses(run.json())]).toEqual([130, 'error', { shouts: 'passed' }]);
});
