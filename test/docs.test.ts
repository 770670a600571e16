import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { transform } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { allCommands, cliReference, fullName } from '../scripts/cli-reference.ts';
import { initProject } from '../src/authoring/scaffold/init.ts';
import { readText } from '../src/core/files.ts';
import { packagePath } from '../src/core/package.ts';
import { walkFiles } from '../src/core/walk.ts';
import * as library from '../src/index.ts';
import { verdicts } from './support/judge.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { tempProject } from './support/project.ts';
import { promoteAll } from './support/promoted.ts';

const filesUnder = (folder, pattern) =>
  walkFiles(packagePath(folder)).flatMap((file) => (pattern.test(file) ? `${folder}/${file}` : []));
const pages = ['README.md', ...filesUnder('docs', /\.md$/)];
const textOf = (page) => readText(packagePath(page));
const blocksIn = (text) =>
  [...text.matchAll(/^```(\w+) ?(.*)\n([\s\S]*?)^```/gm)].map(([, language, file, code]) => ({
    language,
    file,
    code,
  }));
const wordsOf = (line) =>
  [...line.replace(/\s+#.*/, '').matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
/** A block that names a file is that file. */
const filesIn = (text) =>
  Object.fromEntries(blocksIn(text).flatMap(({ file, code }) => (file ? [[file, code]] : [])));

/** A scripted model that routes each query of these evalsets as it is labelled. */
function byLabel(name, readCases) {
  return (request) => {
    const { text, toolResults, responseSchema } = request;
    if (responseSchema) return verdicts(request, () => true);
    if (toolResults[0]) return `It gave ${toolResults[0].text}.`;
    const fires = readCases().find(({ query }) => query === text)?.should_trigger ?? true;
    return fires ? { calls: [{ name, args: { text: text.split(': ').at(-1) } }] } : 'No tool fits.';
  };
}

describe('the README', () => {
  const blocks = blocksIn(textOf('README.md'));

  test('takes a newcomer from nothing to a promoted skill', async () => {
    const respond = byLabel('slugify', () => project.readJson('evalsets/slugify/trigger.evalset.json').cases);
    const project = tempProject({}, (await modelServer({ respond })).env);
    const commands = blocks[0].code.split('\n').filter((line) => line.startsWith('npx edd '));
    expect(commands.length).toBeGreaterThan(4);
    for (const line of commands)
      expect(await project.edd(...wordsOf(line).slice(2)), line).toMatchObject({ code: 0 });
  });

  test('shows a skill and evalsets that can be promoted as they stand', async () => {
    const respond = byLabel(
      'word-count',
      () => project.readJson('evalsets/word-count/trigger.evalset.json').cases,
    );
    const files = filesIn(textOf('README.md'));
    const project = tempProject(files, (await modelServer({ respond })).env);
    expect(await project.edd('promote', 'word-count')).toMatchObject({ code: 0 });
  });
});

describe('the library', () => {
  const examples = filesUnder('src', /(?<!\.test)\.ts$/).flatMap((file) =>
    [...textOf(file).matchAll(/@example\n([\s\S]*?)\*\/\s*export (?:async |abstract )?\w+ (\w+)/g)].map(
      ([, comment, name]) => ({
        name,
        code: blocksIn(comment.replace(/^ *\* ?/gm, ''))[0].code,
      }),
    ),
  );
  const programs = pages.flatMap((page) =>
    blocksIn(textOf(page)).flatMap(({ language, file, code }) =>
      language === 'ts' && !file ? [{ name: page, code, files: filesIn(textOf(page)) }] : [],
    ),
  );

  test('exports only what the docs show', () => {
    const manual = pages.map(textOf).join('\n');
    expect(Object.keys(library).filter((name) => !new RegExp(`\\b${name}\\b`).test(manual))).toEqual([]);
  });

  test.each([...examples, ...programs])('the example of $name runs', async ({ code, files = {} }) => {
    const project = tempProject({ 'example.mjs': (await transform(code, { loader: 'ts' })).code });
    await initProject(project.root);
    project.write(files);
    if (Object.values(files).join().includes('skills = ')) await promoteAll(project.root);
    mkdirSync(project.path('node_modules/@google'), { recursive: true });
    symlinkSync(packagePath(), project.path('node_modules/edd-agent-tools'), 'junction');
    for (const name of ['zod', '@google/genai'])
      symlinkSync(packagePath('node_modules', name), project.path('node_modules', name), 'junction');
    const env = { ...process.env, ...(await modelServer()).env };
    await expect(
      promisify(execFile)(process.execPath, ['example.mjs'], { cwd: project.root, env }),
    ).resolves.toMatchObject({ stderr: expect.any(String) });
  });
});

describe('the manual', () => {
  test('has a command reference that is up to date (npm run docs)', async () => {
    expect(textOf('docs/cli.md')).toBe(await cliReference());
  });

  test('shows only commands and flags that exist', async () => {
    const commands = new Map((await allCommands()).map((command) => [fullName(command), command]));
    const shown = pages
      .filter((page) => page !== 'docs/cli.md')
      .flatMap((page) =>
        [
          ...textOf(page).matchAll(/(?:`|^ *(?:- run: )?(?:npx )?)(edd [a-z]+(?: [^`\n|]*)?)(?=`|$)/gm),
        ].flatMap(([whole, line]) => (whole.startsWith('`') || line.includes(' --') ? [line] : [])),
      );
    const wrong = shown.filter((line) => {
      const words = wordsOf(line);
      const command = commands.get(words.slice(0, 3).join(' ')) ?? commands.get(words.slice(0, 2).join(' '));
      const flags =
        command?.name() === 'run' && command.parent.name() === 'edd'
          ? []
          : words.flatMap((word) => /^\[?(--[\w-]+)/.exec(word)?.[1] ?? []);
      return (
        !command ||
        flags.some((flag) => flag !== '--help' && !command.options.some(({ long }) => long === flag))
      );
    });
    expect([shown.length > 50, wrong]).toEqual([true, []]);
  });

  test('links only to files that exist', () => {
    const links = pages.flatMap((page) =>
      [...textOf(page).matchAll(/\]\((?!https?:)([^)#\s]+)/g)].map(([, target]) =>
        join(dirname(page), target),
      ),
    );
    expect(links.filter((target) => !existsSync(packagePath(target)))).toEqual([]);
  });
});
