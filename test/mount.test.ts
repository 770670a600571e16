import { exec } from 'node:child_process';
import { chmodSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { walkFiles } from '../src/core/walk.ts';
import { mountTo } from '../src/promotion/mount.ts';
import { Skill } from '../src/skills/skill.ts';
import { SkillsState } from '../src/skills/state.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { type Files, functionSkill, instructionSkill, tempProject } from './support/project.ts';
import { promoteAll } from './support/promoted.ts';

const TO = '.claude/skills';
const COPY = `${TO}/guide`;
const GUIDE = {
  'skills_state.json': { entries: [{ path: 'skills' }, { path: TO }] },
  ...instructionSkill('guide', 'Explains the house style.'),
  'skills/guide/scripts/check.sh': 'echo ok',
};

async function promoted(files: Files) {
  const project = tempProject(files);
  await promoteAll(project.root);
  async function mount(to = project.path(TO)) {
    const { skills } = await mountTo(new SkillsState(project.root), to);
    return skills.map(({ name, action, reason }) => [name, action, reason].filter(Boolean).join(': '));
  }
  const demote = () => new SkillsState(project.root).update((records) => void delete records.guide);
  return { ...project, mount, demote };
}

test('a copy is added, updated and removed, and holds no evalsets or secrets', async () => {
  const project = await promoted({
    ...GUIDE,
    'skills/guide/evals/evals.json': {},
    'skills/guide/.env': 'A=1',
  });
  chmodSync(project.path('skills/guide/scripts/check.sh'), 0o755);
  project.write(instructionSkill('draft', 'Has no tier.'));
  const first = await project.edd('mount', '--to', TO, '--json');
  expect(first.json()).toMatchObject({
    version: 1,
    status: 'passed',
    skills: [{ name: 'guide', action: 'added' }],
  });
  expect(walkFiles(project.path(COPY))).toEqual(['.edd-mount.json', 'SKILL.md', 'scripts/check.sh']);
  expect(statSync(project.path(COPY, 'scripts/check.sh')).mode & 0o100).toBe(0o100);
  expect(new SkillsState(project.root).problems).toEqual([]);
  expect(await project.mount()).toEqual(['guide: unchanged']);

  rmSync(project.path('skills/guide/scripts'), { recursive: true });
  rmSync(project.path('skills/draft'), { recursive: true });
  await promoteAll(project.root);
  expect(await project.mount()).toEqual(['guide: updated']);
  expect(readdirSync(project.path(COPY)).sort()).toEqual(['.edd-mount.json', 'SKILL.md']);

  project.write(instructionSkill('guide', 'Edited, and so stale.'));
  expect(await project.mount()).toEqual(['guide: removed']);
  expect(readdirSync(project.path(TO))).toEqual([]);
});

test.each(['SKILL.md', 'notes.md'])(
  'a copy whose %s is the user’s is neither updated nor removed',
  async (file) => {
    const project = await promoted(GUIDE);
    await project.mount();
    project.write({ [`${COPY}/${file}`]: 'Mine.', ...instructionSkill('guide', 'Newer.') });
    await promoteAll(project.root);
    expect(await project.mount()).toEqual([`guide: kept: ${file} was edited there`]);
    await project.demote();
    expect(await project.mount()).toEqual([`guide: kept: ${file} was edited there`]);
    expect([project.read(`${COPY}/${file}`), project.exists(`${COPY}/scripts/check.sh`)]).toEqual([
      'Mine.',
      true,
    ]);
  },
);

test('a run that was cut short is finished by the next', async () => {
  const project = await promoted(GUIDE);
  await project.mount();
  project.write({ ...instructionSkill('guide', 'Newer.'), 'skills/guide/more.md': 'More.' });
  project.write({ [`${COPY}/SKILL.md`]: project.read('skills/guide/SKILL.md') });
  await promoteAll(project.root);
  expect(await project.mount()).toEqual(['guide: updated']);
  expect(project.read(`${COPY}/more.md`)).toBe('More.');
});

test("sources, links and others' folders are left alone", async () => {
  const [project, other, client] = [
    await promoted(GUIDE),
    await promoted(GUIDE),
    tempProject({ 'own/guide/a': '' }),
  ];
  expect(await project.mount(project.path('skills'))).toEqual(['guide: source']);
  await expect(project.mount(project.path('skills/guide/x'))).rejects.toThrow(/part of the skill guide/);
  await expect(project.mount(project.path('skills_state.json'))).rejects.toThrow(/not a folder/);
  const foreign = await project.edd('mount', '--to', client.path('own'));
  expect([foreign.code, foreign.stdout]).toEqual([
    1,
    expect.stringContaining('kept: edd did not put it there'),
  ]);

  await other.mount(client.path('shared'));
  expect(await project.mount(client.path('shared'))).toEqual([
    'guide: kept: it was mounted from another project',
  ]);

  await project.mount();
  rmSync(project.path(COPY, 'scripts'), { recursive: true });
  symlinkSync(project.path('skills/guide/scripts'), project.path(COPY, 'scripts'), 'junction');
  await project.demote();
  expect(await project.mount(client.path('shared'))).toEqual([]);
  expect(await project.mount()).toEqual(['guide: kept: scripts/check.sh was edited there']);
  expect(project.read('skills/guide/scripts/check.sh')).toBe('echo ok');
});

test.skipIf(process.platform === 'win32')(
  'a function skill runs from its copy as its SKILL.md says',
  async () => {
    const body = `const { word } = await import('../../../lib/word.ts');
    const { text } = await context.request(params.text).execute();
    return [word, context.skill.loadAsset('a.txt'), await context.call('inner', params), text].join();`;
    const { env } = await modelServer();
    const project = await promoted({
      ...functionSkill('outer', body, { dependencies: ['inner'], description: 'Joins: "words".' }),
      ...functionSkill('inner', 'return "inner";'),
      'skills/outer/assets/a.txt': 'asset',
      'lib/word.ts': 'export const word = "import";',
      '.env': `GOOGLE_API_KEY=${env.GOOGLE_API_KEY}\nGOOGLE_GEMINI_BASE_URL=${env.GOOGLE_GEMINI_BASE_URL}`,
    });
    const client = tempProject();
    await project.mount(client.root);
    const copy = new Skill(client.path('outer'));
    expect(copy).toMatchObject({ name: 'outer', description: 'Joins: "words".', problems: [] });

    const [, command] = /```sh\n([^`]*)```/.exec(copy.instructions) ?? [];
    const run = (line: string) => promisify(exec)(line, { cwd: copy.path });
    expect((await run(command.replace('...', "it's $5"))).stdout).toBe(
      "import,asset,inner,You said: it's $5\n",
    );
    await expect(run(`node scripts/edd-run.mjs '{"text": 1}'`)).rejects.toThrow(/text: expected string/);
    project.write({ 'lib/word.ts': 'export const word = "never promoted";' });
    await expect(run(command)).rejects.toThrow(/outer is not among the mounted skills/);
  },
);
