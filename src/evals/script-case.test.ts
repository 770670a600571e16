import { expect, test } from 'vitest';
import { instructionSkill, tempProject } from '../../test/support/project.ts';
import { loadProject } from '../core/project.ts';
import { Skill } from '../skills/skill.ts';
import { runScript } from './script-case.ts';

function run(script: string, source: string, { args = [] as string[], env = {}, timeoutMs = 20_000 } = {}) {
  const project = tempProject({ ...instructionSkill('tool', 'A tool.'), [`skills/tool/${script}`]: source });
  const skill = new Skill(project.path('skills/tool'), loadProject(project.root, env));
  const perform = runScript({ id: 'a', type: 'script', script, args, checks: [] }, skill, { timeoutMs });
  return perform({ models: () => expect.unreachable(), record() {}, signal: new AbortController().signal });
}

test('arguments arrive as they are, with settings but no keys', async () => {
  const source = `const seen: unknown[] = [process.argv.slice(2), process.env.GEMINI_API_KEY, process.env.REGION];
    if (process.argv[1] === import.meta.filename) console.log(JSON.stringify(seen)); process.exitCode = 4;`;
  const env = { GEMINI_API_KEY: 'not-for-scripts', REGION: 'eu' };
  const outcome = await run('scripts/a.ts', source, { args: ['--help', '$HOME; x'], env });
  expect(JSON.parse(outcome.output)).toEqual([['--help', '$HOME; x'], null, 'eu']);
  expect(outcome).toMatchObject({ exitCode: 4, crashed: undefined });
});

test('a script that hangs or floods is stopped', async () => {
  expect((await run('a.js', 'for (;;);', { timeoutMs: 200 })).crashed).toMatch(/did not finish in 0.2 s/);
  const flood = await run('a.js', 'process.stdout.write("x".repeat(2e7))');
  expect([flood.crashed, flood.output.length]).toEqual([expect.stringMatching(/16 MiB/), 16 * 2 ** 20]);
});

test('a missing interpreter is no verdict', async () => {
  await expect(run('a.rb', 'puts 1', { env: { PATH: '/nowhere' } })).rejects.toMatchObject({
    code: 'NO_INTERPRETER',
    incomplete: true,
  });
});
