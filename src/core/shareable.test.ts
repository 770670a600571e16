import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tempProject } from '../../test/support/project.ts';
import { shareableFiles } from './shareable.ts';

const empty = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, '']));

test('honours .gitignore files above and below, the nearest first', () => {
  const project = tempProject({
    '.gitignore': '*.md\n',
    'repo/.git/HEAD': '',
    'repo/.gitignore': '\uFEFF*.log\r\n/skill/build/\r\n',
    'repo/skill/sub/.gitignore': '!keep.log\n/local.txt\n',
    ...empty('repo/skill/a.md', 'repo/skill/a.log', 'repo/skill/build/out.js', 'repo/skill/local.txt'),
    ...empty('repo/skill/sub/keep.log', 'repo/skill/sub/local.txt'),
  });
  expect(shareableFiles(project.path('repo/skill'))).toEqual([
    'a.md',
    'local.txt',
    'sub/.gitignore',
    'sub/keep.log',
  ]);
});

test.each(['.claude/', '.claude/*', '.claude/**', '*'])(
  'a folder named outright is listed although "%s" hides it',
  (rule) => {
    const project = tempProject({
      '.git/HEAD': '',
      '.gitignore': `${rule}\n*.log\n`,
      ...empty('.claude/skills/a/SKILL.md', '.claude/skills/a/scripts/run.sh', '.claude/skills/a/debug.log'),
    });
    expect(shareableFiles(project.path('.claude/skills/a'))).toEqual(['SKILL.md', 'scripts/run.sh']);
  },
);

test('leaves out secrets, and links to them or to the outside', () => {
  const project = tempProject(
    empty('outside.txt', 'a/.env', 'a/.env.example', 'a/tls.pem', 'a/.ssh/config', 'a/ok.txt'),
  );
  symlinkSync('../outside.txt', project.path('a/out.txt'));
  symlinkSync('.env', project.path('a/settings.txt'));
  symlinkSync('..', project.path('a/up'));
  symlinkSync('ok.txt', project.path('a/same.txt'));
  expect(shareableFiles(project.path('a'))).toEqual(['.env.example', 'ok.txt', 'same.txt']);
});

test('a .gitignore that lists what to keep hides the rest', () => {
  const project = tempProject({
    '.git/HEAD': '',
    '.gitignore': '*\n!*/\n!*.md\n',
    ...empty('a/SKILL.md', 'a/private.txt'),
  });
  expect(shareableFiles(project.path('a'))).toEqual(['SKILL.md']);
});
