// Compares `edd lint` with the Agent Skills validator on real skills, on generated variants and on scaffolds.
// Usage: tsx scripts/differential/skills-ref.ts <python with skills-ref> [folder of skills]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import fc from 'fast-check';
import { SKILL_TYPES, scaffoldFor } from '../../src/authoring/scaffold/request.ts';
import { readBytes, writeAtomic } from '../../src/core/files.ts';
import { walkFiles } from '../../src/core/walk.ts';
import { lintSkills } from '../../src/promotion/lint/lint.ts';
import { Skill } from '../../src/skills/skill.ts';
import { SkillsState } from '../../src/skills/state.ts';
import { awkwardText } from '../../test/support/awkward-text.ts';

const VALIDATE = `
import json, sys, skills_ref
def errors(folder):
    try: return skills_ref.validate(folder)
    except Exception as crash: return [repr(crash)]
json.dump([errors(folder) for folder in json.load(sys.stdin)], sys.stdout)`;

/** Findings about what the validator does not look at. */
const BEYOND_THE_STANDARD = new Set(['DEAD_LINK', 'SECRET', 'PLACEHOLDER']);

const NAMES = [
  'pdf-tools',
  'a',
  '123',
  'true',
  '和暦',
  'café',
  'ｐｄｆ',
  'PDF',
  'a_b',
  'a b',
  '-a',
  'a-',
  'a--b',
  'हिंदी',
  'a'.repeat(64),
  'a'.repeat(65),
];
const DESCRIPTIONS = [
  ...[
    '',
    ' ""',
    ' " "',
    ' null',
    ' 12',
    ' Use when: asked',
    ' "Use when: asked"',
    " 'It''s quoted'",
    ' "open',
  ],
  ...[
    ' >\n  Folded\n  text',
    ' |-\n  Literal\n\n  text',
    '\n  On the\n  next line',
    ' Runs\n  on',
    ' Runs\nunindented',
  ],
  ...[
    ' [a, b]',
    ' {a: b}',
    ' [beta] Text',
    '\n  - a list',
    '\n  a: map',
    ' *star',
    ' &anchor text',
    ' !tag text',
    ' `code`',
    ' @at',
  ],
  ...[
    ' a --- b',
    ' "a --- b"',
    ' C# and # comment',
    ' Ends with:',
    ' bell \u0007',
    ' "\\q"',
    ' "\\u00e9"',
    ' 日本語の説明。',
    ' 🙂'.repeat(512),
  ],
  ...[
    '\tAfter a tab',
    ' A\ttab',
    ' "A\ttab"',
    ' Tab at the end\t',
    ' |\n  A\ttab',
    ' "Two\n  lines"',
    ' "Two\nlines"',
  ],
  ...[1024, 1025].flatMap((length) => [
    ` ${'x'.repeat(length)}`,
    ` ${'𠮷'.repeat(length)}`,
    ` >\n  ${'x'.repeat(length - 1)}`,
  ]),
];
const EXTRAS = [
  ...[
    'license: MIT',
    'license:',
    'version: 1.0',
    'Name: x',
    'name: twice',
    '# comment',
    '',
    'user-invocable: false',
    'just text',
  ],
  ...[
    'allowed-tools: Read Bash(git:*)',
    'allowed-tools: [Read]',
    'allowed-tools:\n  - Read',
    'allowed-tools:\n- Read',
    'allowed-tools: []',
  ],
  ...[
    'metadata:\n  a: 1\n  b:\n    c: d',
    'metadata: {}',
    'metadata: text',
    'metadata:\n\ta: b',
    'metadata:\n  a: 1\n  a: 2',
  ],
  ...[
    'metadata:\n  a:\n    x: 1\n  b:\n      y: 2',
    'metadata:\n  a: &x 1\n  b: *x',
    '"license": MIT',
    'license : MIT',
  ],
  ...[
    'compatibility:',
    'compatibility:\n  - node',
    `compatibility: ${'x'.repeat(500)}`,
    `compatibility: ${'x'.repeat(501)}`,
  ],
];
const FRAMES: ((fields: string) => string)[] = [
  (fields) => `---\r\n${fields.replaceAll('\n', '\r\n')}\r\n---\r\n`,
  (fields) => `\uFEFF---\n${fields}\n---\n`,
  (fields) => `\n---\n${fields}\n---\n`,
  (fields) => `---  \n${fields}\n---`,
  (fields) => `----\n${fields}\n----\n`,
  (fields) => `---\n${fields.replace(/^/gm, '  ')}\n---\n`,
  (fields) => `---\n${fields}\n`,
  (fields) => `${fields}\n`,
  () => '---\n---\n',
];

/** Mostly the valid value, so that one fault at a time decides the verdict. */
function usually<T>(valid: T, others: readonly T[]): fc.Arbitrary<T> {
  return fc.oneof(
    { weight: 2, arbitrary: fc.constant(valid) },
    { weight: 1, arbitrary: fc.constantFrom(...others) },
  );
}

const variant = fc
  .record({
    name: usually('pdf-tools', NAMES),
    folder: usually<string | undefined>(undefined, ['pdf-tools']),
    file: usually('SKILL.md', ['SKILL.md', 'skill.md', 'Skill.md']),
    description: usually(' Reads PDFs.', DESCRIPTIONS),
    extra: usually('license: MIT', EXTRAS),
    frame: usually((fields: string) => `---\n${fields}\n---\n\nBody --- text\n`, FRAMES),
  })
  .map(({ name, folder = name, file, description, extra, frame }) => ({
    path: join(folder, file),
    text: frame(`name: ${name}\ndescription:${description}\n${extra}`),
  }));

const scaffold = fc
  .record({
    name: fc.constantFrom(...NAMES.slice(0, 7)),
    type: fc.constantFrom(...SKILL_TYPES),
    description: awkwardText,
  })
  .map((request) => ({
    path: join(request.name, 'SKILL.md'),
    text: scaffoldFor(request).files['SKILL.md'] as string,
  }));

const [python = 'python3', corpus] = process.argv.slice(2);
const root = mkdtempSync(join(tmpdir(), 'edd-skills-ref-'));

function written(group: string, arbitrary: typeof variant, numRuns: number): string[] {
  return fc.sample(arbitrary, { numRuns, seed: 1 }).map(({ path, text }, index) => {
    const file = join(root, group, String(index), path);
    writeAtomic(file, text, { durable: false });
    return file;
  });
}

function compare(label: string, files: string[], mustPass = false): void {
  const input = JSON.stringify(files.map(dirname));
  const theirs: string[][] = JSON.parse(
    execFileSync(python, ['-c', VALIDATE], { input, maxBuffer: 2 ** 28 }).toString(),
  );
  const state = new SkillsState(root);
  const differing = files.filter((file, index) => {
    const ours = lintSkills(state, [new Skill(dirname(file), state.project)])
      .filter(
        ({ severity, code }) =>
          code === 'BYTE_ORDER_MARK' || (severity === 'error' && !BEYOND_THE_STANDARD.has(code)),
      )
      .map(({ message }) => message);
    const validator = theirs[index] as string[];
    if (ours.length > 0 === validator.length > 0 && !(mustPass && ours.length > 0)) return false;
    console.log(JSON.stringify({ text: readBytes(file).toString().slice(0, 200), edd: ours, validator }));
    return true;
  });
  const refused = theirs.filter((errors) => errors.length > 0).length;
  console.log(
    `${label}: ${files.length - differing.length} of ${files.length} agree; the validator refuses ${refused}.`,
  );
  if (differing.length > 0) process.exitCode = 1;
}

try {
  if (corpus) {
    const documents = walkFiles(corpus).filter((path) => /(^|\/)skill\.md$/i.test(path));
    compare(
      'Real skills',
      documents.map((path) => resolve(corpus, path)),
    );
  }
  compare('Variants', written('variants', variant, 4000));
  compare('Scaffolds', written('scaffolds', scaffold, 500), true);
} finally {
  rmSync(root, { recursive: true });
}
