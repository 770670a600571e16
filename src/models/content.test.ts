import { expect, test } from 'vitest';
import { tempProject } from '../../test/support/project.ts';
import { GeminiContentBuilder } from './content.ts';

test('each attachment is its own part, in order', async () => {
  const project = tempProject({ 'a.txt': '\uFEFF{{one}}\r\ntwo', 'b.PNG': Buffer.from([0, 1]) });
  const builder = new GeminiContentBuilder('Look')
    .addFile(project.path('a.txt'))
    .addFile(project.path('b.PNG'));
  expect(await builder.addText('Well?').build()).toEqual([
    { text: 'Look' },
    { text: 'File "a.txt":\n{{one}}\ntwo' },
    { mimeType: 'image/png', data: 'AAE=' },
    { text: 'Well?' },
  ]);
});

test('a folder gives its text, without secrets or binaries', async () => {
  const project = tempProject({
    'src/.env': 'PASSWORD=hunter22',
    'src/blob.bin': Buffer.from([0, 255]),
    'src/main.ts': `const key = 'AIza${'x'.repeat(35)}';`,
    'src/notes.md': 'Notes',
  });
  const parts = await new GeminiContentBuilder()
    .addDir(project.path('src'), { filter: (path) => path !== 'notes.md' })
    .build();
  expect(parts).toEqual([{ text: `File "src/main.ts":\nconst key = '[redacted]';` }]);
});

test('what is missing, empty or too large is an error', async () => {
  const { path } = tempProject({ 'big/a.txt': 'x'.repeat(11), 'secret/.env': 'A=1' });
  const build = (add) => expect(add(new GeminiContentBuilder()).build()).rejects;
  await build((it) => it.addFile(path('absent'))).toThrow('does not exist');
  await build((it) => it.addDir(path('absent'))).toThrow('does not exist');
  await build((it) => it.addDir(path('secret'))).toThrow('no text file');
  await build((it) => it.addDir(path('big'), { maxBytes: 10 })).toThrow('over 10 bytes');
});
