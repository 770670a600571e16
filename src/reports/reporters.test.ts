import { expect, test } from 'vitest';
import { tempProject } from '../../test/support/project.ts';
import { createReporters } from './reporters.ts';

test('bad specs are refused, and say why', async () => {
  const { path } = tempProject({ 'file.txt': '' });
  const refusal = (specs: string[], json = false) =>
    createReporters(specs, { json, detailed: false }).catch(({ message, hint }) => `${message} ${hint}`);
  expect(await refusal(['junti'])).toContain('Did you mean "junit"?');
  expect(await refusal(['junit='])).toContain('names no file');
  expect(await refusal([`junit=${path()}`])).toContain('not a regular file');
  expect(await refusal([`junit=${path('file.txt', 'x.xml')}`])).toContain('not a folder');
  expect(await refusal(['markdown'], true)).toContain('would both go to stdout');
  expect(await refusal([`junit=${path('a')}`, `html=${path('a')}`])).toContain('would both go to');
});
