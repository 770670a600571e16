import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../src/core/package.ts';
import { lintSkills } from '../src/promotion/lint/lint.ts';
import { designedSkills, planGeneration } from '../src/skills/design/generate.ts';
import { SkillsState } from '../src/skills/state.ts';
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

test('wareki agrees with the Japanese calendar of Intl, both ways', async () => {
  const { processMessage } = await new SkillsState(examples().root).get('wareki').loadModule();
  const calendar = new Intl.DateTimeFormat('ja-JP-u-ca-japanese', { dateStyle: 'long', timeZone: 'UTC' });
  for (let time = Date.UTC(1873, 0, 1); time < Date.UTC(2030, 0, 1); time += 17 * 86_400_000) {
    const date = new Date(time);
    const western = `${date.getUTCFullYear()}年${date.getUTCMonth() + 1}月${date.getUTCDate()}日`;
    const era = calendar.format(date);
    expect([await processMessage({ date: western }), await processMessage({ date: era })]).toEqual([
      era,
      western,
    ]);
  }
});
