import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { processMessage as wareki } from '../skills/wareki/scripts/logic.ts';
import { packagePath } from '../src/core/package.ts';
import { lintSkills } from '../src/promotion/lint/lint.ts';
import { designedSkills, planGeneration } from '../src/skills/design/generate.ts';
import { SkillsState } from '../src/skills/state.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { tempProject } from './support/project.ts';

function examples(env: Record<string, string> = {}) {
  const project = tempProject({}, env);
  for (const path of ['skills', 'evalsets', 'skills_state.json']) {
    cpSync(packagePath(path), project.path(path), { recursive: true });
  }
  return project;
}

test("the examples pass lint, and their generated files are what today's templates give", () => {
  const state = new SkillsState(examples().root);
  expect(lintSkills(state)).toEqual([]);
  expect(designedSkills(state, []).map((skill) => planGeneration(skill, { force: true }))).toEqual([
    {},
    {},
    {},
  ]);
});

test('the examples pass with no model, and each with code has cases that really ran', async () => {
  const { code, json } = await examples().edd('eval', '--model', 'offline', '--json');
  const passed = (name: string) =>
    json().cases.filter(({ skill, status }) => skill === name && status === 'passed');
  expect(code).toBe(0);
  for (const name of ['commit-message', 'cron-next-runs', 'wareki'])
    expect(passed(name).length).toBeGreaterThan(15);
});

test('wareki agrees with the Japanese calendar of Intl, both ways', () => {
  const calendar = new Intl.DateTimeFormat('ja-JP-u-ca-japanese', { dateStyle: 'long', timeZone: 'UTC' });
  for (let time = Date.UTC(1873, 0, 1); time < Date.UTC(2030, 0, 1); time += 17 * 86_400_000) {
    const date = new Date(time);
    const western = `${date.getUTCFullYear()}年${date.getUTCMonth() + 1}月${date.getUTCDate()}日`;
    const era = calendar.format(date);
    expect([wareki({ date: western }), wareki({ date: era })]).toEqual([era, western]);
  }
});

test("commit-message keeps a lock file's content from the model, and lays out its answer", async () => {
  const json = { type: 'feat', subject: 'drop sync mode', body: 'It blocked.', breaking: 'Use connect.' };
  const server = await modelServer({ respond: () => ({ json }) });
  const change = (path: string, line: string) => `diff --git a/${path} b/${path}\n@@ -1 +0,0 @@\n-${line}\n`;
  const input = { diff: change('api.ts', 'connectSync') + change('yarn.lock', 'left-pad'), scope: 'api' };
  const { stdout } = await examples(server.env).edd(
    'run',
    'commit-message',
    '--input',
    JSON.stringify(input),
  );
  expect(stdout).toBe('feat(api)!: drop sync mode\n\nIt blocked.\n\nBREAKING CHANGE: Use connect.\n');
  expect(server.requests[0].text).toContain('connectSync');
  expect(server.requests[0].text).not.toContain('left-pad');
});
