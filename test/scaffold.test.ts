import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createSkill } from '../src/authoring/scaffold/create.ts';
import { initProject } from '../src/authoring/scaffold/init.ts';
import { type ScaffoldRequest, scaffoldFor } from '../src/authoring/scaffold/request.ts';
import { packagePath } from '../src/core/package.ts';
import { walkFiles } from '../src/core/walk.ts';
import { evaluate } from '../src/evals/evaluate.ts';
import { lintSkills } from '../src/promotion/lint/lint.ts';
import { promote } from '../src/promotion/promote.ts';
import { setDescription } from '../src/skills/design/description.ts';
import { generatedProblems } from '../src/skills/design/drift.ts';
import { designedSkills, planGeneration } from '../src/skills/design/generate.ts';
import { writeFiles } from '../src/skills/design/write-files.ts';
import { createSkillRunner } from '../src/skills/runner.ts';
import { SkillsState } from '../src/skills/state.ts';
import { type Files, functionSkill, instructionSkill, tempProject } from './support/project.ts';

const DESIGN = 'skills/slugify/assets/design.json';
const HANDLER = 'skills/slugify/scripts/handler.ts';
const DOCUMENT = 'skills/slugify/SKILL.md';

function project(files: Files = {}) {
  const made = tempProject(files);
  const state = () => new SkillsState(made.root);
  const skill = (name = 'slugify') => state().get(name);
  function runner() {
    const opened = createSkillRunner({ project: state().project, dependency: skill });
    onTestFinished(opened.close);
    return opened;
  }
  return {
    ...made,
    state,
    skill,
    runner,
    describeSkill: (name: string) => runner().describe(skill(name)),
    add: async (request: ScaffoldRequest) => createSkill(state(), scaffoldFor(request)),
    edit: (file: string, from: string | RegExp, to: string) =>
      made.write({ [file]: made.read(file).replace(from, to) }),
    snapshot: () => Object.fromEntries(walkFiles(made.root).map((file) => [file, made.read(file)])),
  };
}

async function started() {
  const made = project();
  await initProject(made.root);
  return made;
}

const codes = (problems) => problems.map(({ code }) => code);

describe('edd init', () => {
  test('makes a skill that can be promoted, with no package.json or node_modules', async () => {
    const { edd, read, state } = project();
    expect((await edd('init')).stdout).toContain('edd eval --model offline');
    expect(read('.gitignore')).toBe('.env\n');
    expect(lintSkills(state())).toEqual([]);
    expect(await promote('slugify', { state: state(), model: 'offline' })).toMatchObject({
      status: 'passed',
    });
  });

  test('keeps what is there, and changes nothing the second time', async () => {
    const { root, read, edit, snapshot, state } = project({
      '.gitignore': 'dist\r\nbuild',
      '.claude/skills/mine/SKILL.md': '---\nname: mine\ndescription: Mine.\n---\n',
    });
    await initProject(root);
    expect(read('.gitignore')).toBe('dist\r\nbuild\r\n.env\r\n');
    expect(
      state()
        .list()
        .map(({ name }) => name),
    ).toEqual(['slugify', 'mine']);
    edit('skills/slugify/scripts/logic.ts', "'-'", "'_'");
    const before = snapshot();
    expect((await initProject(root)).files).toEqual([]);
    expect(snapshot()).toEqual(before);
  });
});

describe('edd new', () => {
  test('a bare scaffold is red, and says what to fill in', async () => {
    const { edd, readJson, state, describeSkill, runner, skill } = project();
    const params = ['text:string', 'count:int=2', 'tags?:list[str]', 'loud:bool?'].flatMap((one) => [
      '--param',
      one,
    ]);
    const made = (await edd('new', 'shout', ...params, '--json')).json();
    expect(made).toMatchObject({
      name: 'shout',
      path: 'skills/shout',
      files: expect.arrayContaining(['skills_state.json']),
    });
    expect((await describeSkill('shout')).parameters).toMatchObject({
      properties: {
        count: { type: 'integer', default: 2 },
        tags: { items: { type: 'string' } },
        loud: { type: 'boolean' },
      },
      required: ['text'],
    });
    expect(readJson('evalsets/shout/trigger.evalset.config.json')).toEqual({ threshold_accuracy: 0.9 });
    expect(codes(lintSkills(state()))).toEqual(['PLACEHOLDER']);

    const { error } = await runner().run(skill('shout'), { text: 'a' }, {});
    expect(error.message).toContain('Fill in processMessage in scripts/logic.ts');
    expect(await evaluate(state(), { model: 'offline' })).toMatchObject({
      status: 'failed',
      summary: { passed: 0, failed: 7 },
    });
  });

  test('an agent gets reasoning steps and a prompt; instructions get no code', async () => {
    const { add, read, exists, skill, path } = project();
    await add({ name: 'thinker', type: 'agent' });
    await add({ name: 'guide', type: 'instructions', description: 'Use when: asked.' });
    expect(read('skills/thinker/SKILL.md')).toMatch(/## Instructions[\s\S]*\n1\. /);
    expect(exists('skills/thinker/assets/prompt.md')).toBe(true);
    expect(skill('guide')).toMatchObject({
      kind: 'instruction',
      description: 'Use when: asked.',
      problems: [],
    });
    expect(readdirSync(path('skills/guide'))).toEqual(['SKILL.md']);
  });

  test('it writes under the first entry, and keeps evalsets that came first', async () => {
    const kept = {
      'skills_state.json': '{"entries":[{"path":"src/skills"}]}',
      'evalsets/a/unit.evalset.json': 'mine',
    };
    const { add, snapshot } = project(kept);
    await add({ name: 'a' });
    expect(snapshot()).toMatchObject({ ...kept, 'src/skills/a/SKILL.md': expect.any(String) });
  });

  test.each([
    [{ name: '../out' }, 'INVALID_NAME'],
    [{ name: 'Upper' }, 'INVALID_NAME'],
    [{ name: 'taken' }, 'SKILL_EXISTS'],
    [{ name: 'notes' }, 'SKILL_EXISTS'],
    [{ name: 'a', params: ['n:int=many'] }, 'INVALID_FILE'],
    [{ name: 'a', params: [':int'] }, 'INVALID_PARAM'],
    [{ name: 'a', type: 'instructions', params: ['n:int'] }, 'USAGE'],
    [{ name: 'blocked' }, 'FILE_UNWRITABLE'],
    [{}, 'USAGE'],
  ])('%j is refused, and nothing is written', async (request, code) => {
    const { add, snapshot, path } = project({
      ...instructionSkill('taken', 'Taken.'),
      'skills/notes/a.txt': 'a',
      'evalsets/blocked': 'a file',
    });
    const before = snapshot();
    await expect(add(request)).rejects.toMatchObject({ code });
    expect(snapshot()).toEqual(before);
    expect(readdirSync(path('skills'))).toEqual(['notes', 'taken']);
  });

  const typed = {
    name: 'typed',
    description: 'Has every type.',
    output_mode: 'STRUCTURED_JSON',
    parameters: [
      { name: 'mode', type: 'str', choices: ['a', 'b'], default: 'a' },
      { name: 'size', type: 'int', required: true, ge: 1, le: 9 },
      { name: 'levels', type: 'array', items_type: 'int', choices: ['1', '2'], default: '[1]' },
      { name: 'by-name', type: 'dict[str, float]', default: '{"a": 1}' },
      { name: '名前', type: 'str', pattern: '^\\p{L}+$' },
      { name: 'extra', type: 'Any' },
    ],
    response_parameters: [{ name: 'total', type: 'int', required: true, le: 10 }],
  };
  const logic = `import type { Params, Result } from './handler.js';
export function processMessage(params: Params): Result {
  // @ts-expect-error: mode is one of its choices
  params.mode === 'c';
  return { total: params.size * 2 };
}`;

  test("the design's rules hold for what goes in and what comes out", async () => {
    const { add, path, write, skill, runner } = project({ 'design.json': typed });
    await add({ designFile: path('design.json') });
    write({ 'skills/typed/scripts/logic.ts': logic });
    const [{ run }, typedSkill] = [runner(), skill('typed')];
    const execute = (params: object) =>
      run(typedSkill, params, {}).then(({ output, error }) => output ?? error.message);
    expect(await execute({ size: 2, 名前: 'é' })).toBe('{"total":4}');
    expect(await execute({ size: 9 })).toContain('does not match response_parameters');
    for (const wrong of [{ size: 0 }, { mode: 'c' }, { levels: [3] }, { 名前: '1' }]) {
      expect(await execute({ size: 1, ...wrong })).toContain(`Invalid input: ${Object.keys(wrong)}`);
    }
  });

  test('generated code typechecks strictly', async () => {
    const paths = {
      zod: [packagePath('node_modules/zod/index.d.ts')],
      'edd-agent-tools': [packagePath('src/skills/contract.ts')],
    };
    const compilerOptions = { paths, typeRoots: [packagePath('node_modules/@types')] };
    const { root, add, path, write } = project({
      'design.json': typed,
      'package.json': { type: 'module' },
      'tsconfig.json': { extends: packagePath('tsconfig.json'), compilerOptions, include: ['skills'] },
    });
    await initProject(root);
    await add({ name: 'bare' });
    await add({ name: 'thinker', type: 'agent', designFile: path('design.json') });
    await add({ designFile: path('design.json') });
    write({ 'skills/typed/scripts/logic.ts': logic });
    const tsc = spawnSync(process.execPath, [packagePath('node_modules/typescript/bin/tsc'), '-p', root], {
      encoding: 'utf8',
    });
    expect(tsc).toMatchObject({ stdout: '', status: 0 });
  });
});

describe('edd generate', () => {
  test("a changed design stops eval until it is regenerated, which keeps the user's own text", async () => {
    const { edd, edit, read, skill, state } = await started();
    edit(DOCUMENT, '---\n\n', 'license: MIT\n---\n\nBefore.\n\n');
    edit(DOCUMENT, /$/, '\nAfter.\n');
    edit(DESIGN, 'The text to turn', 'A title to turn');
    const stopped = await evaluate(state(), { model: 'offline' });
    expect(stopped).toMatchObject({ status: 'error', problems: [{ hint: 'Run: edd generate slugify' }] });
    expect((await edd('generate', '--json')).json().files).toEqual([
      'skills/slugify/scripts/index.ts',
      HANDLER,
      DOCUMENT,
    ]);
    expect(read(DOCUMENT)).toMatch(/license: MIT[\s\S]*Before\.[\s\S]*A title to turn[\s\S]*After\.\n$/);
    expect(generatedProblems(skill())).toEqual([]);
  });

  test.each([
    [HANDLER, 'z.string()', 'z.string().trim()'],
    [HANDLER, 'into a slug', 'into a  slug,'],
    [HANDLER, /^.*\n/, ''],
    [DOCUMENT, '## Result', 'Mine.\n\n## Result'],
    [DOCUMENT, 'Turns a title', 'Makes a title'],
  ])('a hand edit (%s, %s) is lost only by force', async (file, from, to) => {
    const { edit, skill, snapshot } = await started();
    const before = snapshot();
    edit(file, from, to);
    expect(generatedProblems(skill())).toEqual([]);
    expect(() => planGeneration(skill())).toThrow('written by hand');
    writeFiles(planGeneration(skill(), { force: true }));
    expect(snapshot()).toEqual(before);
  });

  test('a block without its end marker is not guessed at, even by force', async () => {
    const { edit, skill } = await started();
    edit(DOCUMENT, '<!-- edd:end -->', 'My own prose.');
    expect(() => planGeneration(skill(), { force: true })).toThrow('markers');
  });

  test('a formatter and Windows line ends are neither drift nor a hand edit', async () => {
    const { root, edit, read, write, readJson, skill, state } = await started();
    setDescription(skill(), `It's a "slug" \\ maker.`);
    const before = read(HANDLER);
    const style = ['--javascript-formatter-quote-style=single', '--semicolons=as-needed', '--line-width=40'];
    spawnSync(
      process.execPath,
      [packagePath('node_modules/@biomejs/biome/bin/biome'), 'format', '--write', ...style, 'skills'],
      { cwd: root },
    );
    expect(read(HANDLER)).not.toBe(before);
    edit(DOCUMENT, 'The value alone, ', 'The value alone,\n');
    write({ [DESIGN]: JSON.stringify(Object.fromEntries(Object.entries(readJson(DESIGN)).reverse())) });
    for (const file of [HANDLER, DOCUMENT, DESIGN]) write({ [file]: read(file).replaceAll('\n', '\r\n') });
    expect(lintSkills(state())).toEqual([]);
    expect(planGeneration(skill())).toEqual({});
  });

  test('drift: a broken design, a missing file and a newer format are errors', async () => {
    const { edit, path, skill } = await started();
    rmSync(path(HANDLER));
    expect(codes(generatedProblems(skill()))).toEqual(['GENERATED_OUT_OF_DATE']);
    edit(DESIGN, '"tool",', '"tool"');
    expect(generatedProblems(skill())).toMatchObject([{ code: 'INVALID_JSON', file: path(DESIGN), line: 6 }]);
    edit(DOCUMENT, 'generated v1', 'generated v2');
    expect(codes(generatedProblems(skill()))).toEqual(['GENERATED_BY_NEWER']);
  });

  test('a design.json that edd never generated from is left alone', () => {
    const { skill } = project({
      ...functionSkill('a', "return '';"),
      'skills/a/assets/design.json': { colours: [] },
    });
    expect(generatedProblems(skill('a'))).toEqual([]);
  });

  test('a folder with only a design.json is generated by name', async () => {
    const { state, write, describeSkill } = await started();
    write({ 'skills/late/assets/design.json': { name: 'late', description: 'Comes late.' } });
    for (const late of designedSkills(state(), ['late'])) writeFiles(planGeneration(late));
    expect((await describeSkill('late')).metadata).toMatchObject({
      name: 'late',
      sideEffects: true,
    });
  });
});

test('setDescription changes the description and nothing else', async () => {
  const { read, write, skill, describeSkill } = await started();
  const document = (description: string) =>
    `---\r\nname: guide\r\ndescription: ${description}\r\n---\r\nBody\r\n`;
  write({ 'skills/guide/SKILL.md': document('Old'), ...functionSkill('coded', "return '';") });
  const design = read(DESIGN).replace(skill().description, 'New text.');
  setDescription(skill(), 'New text.');
  setDescription(skill('guide'), 'New text.');
  expect(read(DESIGN)).toBe(design);
  expect((await describeSkill('slugify')).metadata.description).toBe('New text.');
  expect(read('skills/guide/SKILL.md')).toBe(document('"New text."'));
  setDescription(skill('coded'), 'Say "hi".');
  expect(skill('coded').description).toBe('Say "hi".');
});
