import fs, { chmodSync, readdirSync, statSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempProject } from '../../../test/support/project.ts';
import { walkFiles } from '../../core/walk.ts';
import { filesUnder, writeFiles } from './write-files.ts';

test('whenever the process dies, a new folder is whole or absent, and a skill has its evalsets', () => {
  const { root } = tempProject({ 'skills/old/SKILL.md': '' });
  const { renameSync } = fs;
  const seen = new Set<string>();
  const spy = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    seen.add(walkFiles(root).join(' '));
    renameSync(from, to);
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  writeFiles(filesUnder(root, { 'skills/a/SKILL.md': '', 'skills/a/scripts/b.ts': '', 'evalsets/a/c': '' }));
  expect([...seen]).toEqual(['skills/old/SKILL.md', 'evalsets/a/c skills/old/SKILL.md']);
  expect(readdirSync(`${root}/skills`)).toEqual(['a', 'old']);
});

test('a file that cannot take its place undoes the others', () => {
  const { root, path, read } = tempProject({ 'folder/inner': '', kept: 'before' });
  expect(() => writeFiles(filesUnder(root, { folder: '', kept: 'after', 'new/file': '' }))).toThrow(
    expect.objectContaining({ code: 'FILE_UNWRITABLE', file: path('folder') }),
  );
  expect([readdirSync(root), read('kept')]).toEqual([['folder', 'kept'], 'before']);
});

test('a file keeps its mode and line ends', () => {
  const { path, read } = tempProject({ kept: 'a\r\n' });
  chmodSync(path('kept'), 0o600);
  const { mode } = statSync(path('kept'));
  writeFiles({ [path('kept')]: 'b\n' });
  expect([read('kept'), statSync(path('kept')).mode]).toEqual(['b\r\n', mode]);
});
