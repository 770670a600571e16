import { expect, test } from 'vitest';
import { initProject } from '../src/authoring/scaffold/init.ts';
import { lintSkills } from '../src/promotion/lint/lint.ts';
import { SkillsState } from '../src/skills/state.ts';
import { type Files, functionSkill, instructionSkill, tempProject } from './support/project.ts';

const KEY = `AIza${'x1'.repeat(17)}y`;

const brief = ({ severity, code, line }) => [severity, code, line].filter(Boolean).join(' ');
const lint = (files: Files) => lintSkills(new SkillsState(tempProject(files).root));
const fenced = (fields: string) => `---\n${fields}\n---\n`;

test.each([
  [fenced('name: pdf\ndescription: >\n  Reads\n  PDFs.\nmetadata:\n  version: 1.0'), []],
  [fenced('name: pdf\ndescription: Reads.').replaceAll('\n', '\r\n'), []],
  [fenced(`name: pdf\ndescription: ${'𠮷'.repeat(1024)}`), []],
  [fenced(`name: pdf\ndescription: ${'x'.repeat(1025)}`), ['error FIELD_TOO_LONG 3']],
  [fenced('name: PDF\ndescription: Reads.'), ['error INVALID_NAME 2']],
  [fenced('name: other\ndescription: Reads.'), ['error NAME_MISMATCH 2']],
  [fenced('name: pdf'), ['error MISSING_FIELD 1']],
  [fenced('name: pdf\ndescription:\n  - Reads'), ['error INVALID_FIELD 3']],
  [fenced('name: pdf\ndescription: Reads.\nversion: 2'), ['error UNKNOWN_FIELD 4']],
  [fenced('name: pdf\ndescription: Use when: asked'), ['error INVALID_FRONTMATTER 3']],
  [fenced('name: pdf\ndescription: "a --- b"'), ['error INVALID_FRONTMATTER 3']],
  [fenced('name: pdf\ndescription: a\tb'), ['error INVALID_FRONTMATTER 3']],
  [fenced('name: pdf\ndescription: "a\nb"'), ['warning INVALID_YAML 3']],
  [fenced('name: pdf\ndescription: Reads.\nallowed-tools: [Read]'), ['error INVALID_FRONTMATTER 4']],
  [`\uFEFF${fenced('name: pdf\ndescription: Reads.')}`, ['warning BYTE_ORDER_MARK 1']],
  ['# No frontmatter', ['error INVALID_FRONTMATTER 1']],
  [new Uint8Array([0xff, 0xfe, 0x2d, 0]), ['error FILE_NOT_UTF8']],
])('the standard, on SKILL.md %#', (text, expected) => {
  expect(lint({ 'skills/pdf/SKILL.md': text }).map(brief)).toEqual(expected);
});

test('a key outside the standard gets its fix', () => {
  const hints = lint({
    'skills/a/SKILL.md': fenced('name: a\ndescription: A.\nallowed_tools: Read\nversion: 2'),
  }).map(({ hint }) => hint);
  expect(hints).toEqual(['Did you mean "allowed-tools"?', expect.stringContaining('"metadata:" above it')]);
});

test('dead links are found, and what only looks like one is not', () => {
  const body = [
    '[gone](references/gone.md#top) ![shot](<my shot.png> "title")',
    '[ref]: scripts/gone.py',
    '[here](a%20b.md#top) [too](<a b.md>) [web](https://example.com/x.md) [top](#top) [shape](url) [slot]({dir}/x.md)',
    '`[code](x.md)` <!-- [note](x.md) --> \\[escaped\\](x.md)',
    '````md\n```\n[fenced](x.md)\n```\n````',
    '[Note]: this.is prose',
    '[after](x.md)',
  ].join('\n');
  const problems = lint({ ...instructionSkill('a', 'Does a.', body), 'skills/a/a b.md': '' });
  expect(problems.map(({ message, line }) => `${line} ${/to (.*) leads/.exec(message)[1]}`)).toEqual([
    '6 references/gone.md',
    '6 my shot.png',
    '7 scripts/gone.py',
    '16 x.md',
  ]);
});

test('a secret is an error where agents would get it, and is never printed', async () => {
  const { edd } = tempProject({
    ...instructionSkill('a', 'Does a.', `Key: ${KEY}`),
    'skills/a/.env': `KEY=${KEY}`,
  });
  const { code, text, json } = await edd('lint', '--json');
  expect(code).toBe(1);
  expect(json().problems.map(brief)).toEqual(['warning SECRET 1', 'error SECRET 6']);
  expect(text).not.toContain(KEY.slice(0, 12));
});

test('near duplicates, the listing budget, pasted queries and a missing SKILL.md only warn', async () => {
  const cases = [
    { query: 'Merge two PDF files!', should_trigger: true },
    { query: 'PDF files', should_trigger: true },
  ];
  const { edd } = tempProject({
    ...instructionSkill('a', 'Use to merge two PDF files, split pages or fill forms.'),
    ...instructionSkill('b', 'Merges PDF files, splits pages and fills forms.'),
    ...functionSkill('coded', "return '';"),
    'evalsets/a/trigger.evalset.json': { skill: 'a', cases },
    'edd.config.json': { listing_budget: 100 },
  });
  const { code, json } = await edd('lint', '--json');
  expect(code).toBe(0);
  expect(json().problems.map(({ code }) => code)).toEqual([
    'NO_SKILL_MD',
    'QUERY_IN_DESCRIPTION',
    'NEAR_DUPLICATE',
    'LISTING_BUDGET',
  ]);
});

test('dependencies that are missing, have no code or form a cycle are errors, found without running code', () => {
  const needing = (name: string, ...dependencies: string[]) =>
    functionSkill(name, '} process.exit(9); {', { dependencies });
  const problems = lint({
    ...needing('a', 'b'),
    ...needing('b', 'c'),
    ...needing('c', 'a'),
    ...needing('d', 'a', 'guide', 'guyde'),
    ...instructionSkill('guide', 'Guides.'),
  });
  expect(problems.filter(({ severity }) => severity === 'error').map(({ message }) => message)).toEqual([
    'Dependencies form a cycle: a -> b -> c -> a.',
    'Dependencies form a cycle: b -> c -> a -> b.',
    'Dependencies form a cycle: c -> a -> b -> c.',
    'd depends on "guide", an instruction skill, which has no code to call.',
    'd depends on "guyde", but no skill has that name.',
  ]);
});

test.each([
  [
    'assets/design.json',
    '"dependencies": []',
    '"dependencies": ["gone"]',
    ['error GENERATED_OUT_OF_DATE', 'error MISSING_DEPENDENCY'],
  ],
  ['scripts/handler.ts', 'z.string()', 'z.any()', ['warning GENERATED_EDITED']],
  ['SKILL.md', 'Turns a', 'Makes a', ['error DESIGN_MISMATCH']],
])('an edit of a generated skill’s %s is reported', async (path, from, to, expected) => {
  const { root, read, write } = tempProject();
  await initProject(root);
  write({ [`skills/slugify/${path}`]: read(`skills/slugify/${path}`).replace(from, to) });
  expect(lintSkills(new SkillsState(root)).map(brief)).toEqual(expected);
});

test("one skill's errors are not another's, and a hidden skill is reported", () => {
  const state = new SkillsState(
    tempProject({
      ...instructionSkill('good', 'Reads PDFs.'),
      ...instructionSkill('bad', 'Draws charts.'),
      '.claude/skills/bad/SKILL.md': fenced('name: bad\ndescription: Again.'),
      'evalsets/bad/trigger.evalset.json': '{\n"cases": [,]}',
    }).root,
  );
  expect(lintSkills(state).map(brief)).toEqual(['warning SKILL_SHADOWED', 'error INVALID_JSON 2']);
  expect(lintSkills(state, [state.get('good')]).map(brief)).toEqual(['warning SKILL_SHADOWED']);
});

test('finding no skill is not a pass', async () => {
  expect((await tempProject().edd('lint')).code).toBe(2);
});

test.each([
  ['a syntax error', functionSkill('a', 'return (;'), 'index.ts:5'],
  ['a package that is not installed', functionSkill('a', "return import('dayjs');"), 'npm install dayjs'],
  [
    'a misspelt key of the metadata',
    functionSkill('a', "return '';", { sideEffects: undefined, sideEfects: false }),
    'Did you mean "sideEffects"',
  ],
  [
    'a mistyped extension',
    { ...functionSkill('a', "return '';"), 'evalsets/a/unit.evalset.jsn': '{}' },
    'End its name with .json',
  ],
])('%s is an error', async (_, files, message) => {
  expect(await tempProject(files).edd('lint')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(message),
  });
});
