import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempProject } from '../../test/support/project.ts';
import { pretrainedTokenizer } from './pretrained-tokenizer.ts';

const WORDPIECE = {
  added_tokens: [],
  normalizer: { type: 'BertNormalizer', handle_chinese_chars: true, lowercase: false },
  pre_tokenizer: { type: 'BertPreTokenizer' },
  post_processor: null,
  decoder: null,
  model: {
    type: 'WordPiece',
    unk_token: '[UNK]',
    continuing_subword_prefix: '##',
    vocab: { '[UNK]': 0, Play: 1, '##ing': 2 },
  },
};

async function hub(body) {
  const paths = [];
  const server = createServer((request, response) => {
    paths.push(request.url);
    response.end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const cache = tempProject();
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv('XDG_CACHE_HOME', cache.root);
  onTestFinished(() => {
    server.close().closeAllConnections();
    vi.unstubAllEnvs();
  });
  return { paths, cache };
}

test('loads a folder, and gives rare Han characters words of their own', async () => {
  const tokenizer = await pretrainedTokenizer(tempProject({ 'tokenizer.json': WORDPIECE }).root);
  expect(tokenizer('Playing𠮷𠮷')).toEqual(['Play', '##ing', '[UNK]', '[UNK]']);
});

test('downloads an id once, for later processes too', async () => {
  const { paths } = await hub(JSON.stringify(WORDPIECE));
  await Promise.all([pretrainedTokenizer('org/tiny'), pretrainedTokenizer('org/tiny')]);
  vi.resetModules();
  const later = await (await import('./pretrained-tokenizer.ts')).pretrainedTokenizer('org/tiny');
  expect(later('Playing')).toEqual(['Play', '##ing']);
  expect(paths).toEqual(['/org/tiny/resolve/main/tokenizer.json']);
});

test('what is no tokenizer is not cached, and a path is never sent to the hub', async () => {
  const { paths, cache } = await hub('<html>Sign in</html>');
  for (const name of ['org/behind-a-proxy', '../missing', cache.path('missing')]) {
    await expect(pretrainedTokenizer(name)).rejects.toMatchObject({
      code: 'TOKENIZER_UNAVAILABLE',
      incomplete: true,
    });
  }
  expect(paths).toHaveLength(1);
  expect(cache.exists('edd')).toBe(false);
});
