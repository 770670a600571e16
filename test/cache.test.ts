import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { generateObject } from '../src/models/structured.ts';
import { API_KEY } from './support/model-server/index.ts';
import { asking, servedModels } from './support/models.ts';
import { hasGit } from './support/project.ts';

const CACHE = '.edd/cache/replies';
const numbered = { respond: ({ index }) => `reply ${index}` };
const textOf = async (models, request, options?) =>
  (await models.get().generate(request, options)).message.text;

test('a later run gets the reply for nothing', async () => {
  const { models, open, server } = await servedModels(numbered);
  expect(models.isCached(asking('a'))).toBe(false);
  const paid = await models.get().generate(asking('a'));
  const later = open();
  expect(later.isCached(asking('a'))).toBe(true);
  const usage = { requests: 0, cached: 1, input_tokens: 0, output_tokens: 0, cached_tokens: 0, cost_usd: 0 };
  expect(await later.get().generate(asking('a'))).toEqual({ ...paid, usage });
  expect([later.usage(), server.stats.received]).toEqual([usage, 1]);
});

test('any difference in request, sample, model or endpoint is a miss', async () => {
  const { models, open, server } = await servedModels();
  const tools = [{ name: 't', description: 'd', parameters: { type: 'object' } }];
  await models.get().generate(asking('a', { tools }));
  expect(models.isCached(asking('a', { tools: structuredClone(tools) }))).toBe(true);
  const changes = [
    { system: 's' },
    { temperature: 0 },
    { maxTokens: 9 },
    { responseSchema: {} },
    { providerTools: [{ type: 'web_search' }] },
    { tools: [{ ...tools[0], description: 'e' }] },
    { messages: asking('b').messages },
  ];
  expect(changes.filter((change) => models.isCached(asking('a', { tools, ...change })))).toEqual([]);
  expect(models.isCached(asking('a', { tools }), { sample: '2' })).toBe(false);
  expect(models.isCached(asking('a', { tools }), {}, 'gemini-3.8-flash')).toBe(false);
  const elsewhere = open({}, { ...server.env, GOOGLE_GEMINI_BASE_URL: `${server.url}/other` });
  expect(elsewhere.isCached(asking('a', { tools }))).toBe(false);
});

test('fresh asks again, and its reply is the one kept', async () => {
  const { models, open } = await servedModels(numbered);
  await textOf(models, asking('a'));
  expect(await textOf(open(), asking('a'), { fresh: true })).toBe('reply 1');
  expect(await textOf(open(), asking('a'))).toBe('reply 1');
});

test.each([{ cache: false }, { purpose: 'work' }])('%o neither reads nor writes', async (options) => {
  const { models, project } = await servedModels(numbered, options);
  await textOf(models, asking('a'));
  expect(await textOf(models, asking('a'))).toBe('reply 1');
  expect(project.exists('.edd')).toBe(false);
});

test('errors, and replies that quote a key, are not kept', async () => {
  const { model, project } = await servedModels({
    respond: ({ index }) => (index ? API_KEY : { fault: 'safety' }),
  });
  await expect(model.generate(asking('a'))).rejects.toThrow('SAFETY');
  expect((await model.generate(asking('a'))).message.text).toBe(API_KEY);
  expect(project.exists(CACHE)).toBe(false);
});

test('invalid structured replies are corrected, and a run of them is not replayed', async () => {
  const { models, open, server } = await servedModels({
    respond: ({ index }) => (index < 4 ? '{"n": "x"}' : '```json\n{"n": 1}\n```'),
  });
  const ask = (from) => generateObject(from.get(), asking('a'), z.object({ n: z.number() }));
  await expect(ask(models)).rejects.toMatchObject({ code: 'MODEL_INVALID_OUTPUT', incomplete: true });
  expect(server.requests[1].text).toContain('n: expected number');
  expect(await ask(open())).toEqual({ n: 1 });
  expect(await ask(open())).toEqual({ n: 1 });
  expect(server.stats.received).toBe(5);
});

test("identical requests share one reply, which survives one caller's abort", async () => {
  const first = new AbortController();
  const { model, models } = await servedModels({ respond: () => void first.abort('gone') });
  const [aborted, ...others] = await Promise.allSettled(
    [first.signal, undefined, undefined].map((signal) => model.generate(asking('a'), { signal })),
  );
  expect(aborted).toMatchObject({ reason: 'gone' });
  expect(others).toMatchObject([{ value: { usage: { requests: 1 } } }, { value: { usage: { cached: 1 } } }]);
  expect(models.usage()).toMatchObject({ requests: 1, cached: 1 });
});

test('a torn or damaged entry costs only itself', async () => {
  const { models, open, project } = await servedModels(numbered);
  for (const text of ['a', 'b']) await textOf(models, asking(text));
  const file = `${CACHE}/${readdirSync(project.path(CACHE))[0]}`;
  project.write({ [file]: project.read(file).replace('"calls"', '\0\0').replaceAll('\n', '\r\n') });
  appendFileSync(project.path(file), '{"version":1,"key":"0123');
  const later = open();
  expect([await textOf(later, asking('a')), await textOf(later, asking('b'))]).toEqual([
    'reply 2',
    'reply 1',
  ]);
});

test('a cache that cannot be written is reported once, and no reply is lost', async () => {
  const notices = [];
  const { models } = await servedModels(
    numbered,
    { onNotice: (notice) => notices.push(notice) },
    { '.edd/cache': 'a file' },
  );
  expect([await textOf(models, asking('a')), await textOf(models, asking('b'))]).toEqual([
    'reply 0',
    'reply 1',
  ]);
  expect(notices).toEqual([expect.stringContaining('Could not save replies')]);
});

test('entries expire after 14 days, except in a cache folder', async () => {
  const { open, project } = await servedModels();
  for (const [folder, days, kept] of [
    [CACHE, 15, false],
    [CACHE, 13, true],
    ['kept', 400, true],
  ]) {
    const options = folder === CACHE ? {} : { cacheDir: project.path(folder) };
    await textOf(open(options), asking('a'));
    const aged = `${Date.now() - days * 86_400_000}-00000000.jsonl`;
    renameSync(project.path(folder, readdirSync(project.path(folder))[0]), project.path(folder, aged));
    expect([open(options).isCached(asking('a')), project.exists(`${folder}/${aged}`)]).toEqual([kept, kept]);
  }
});

test.runIf(hasGit)('a committed cache merges without conflict, and replays with no key', async () => {
  const { open, project, server } = await servedModels(
    numbered,
    {},
    { 'edd.config.json': { cache_dir: 'replies' } },
  );
  const git = (command) =>
    execFileSync(
      'git',
      [
        '-c',
        'user.name=t',
        '-c',
        'user.email=t@example.com',
        '-c',
        'commit.gpgsign=false',
        ...command.split(' '),
      ],
      { cwd: project.root, stdio: 'pipe' },
    );
  for (const command of ['init -b base', 'add .', 'commit -m base']) git(command);
  for (const branch of ['left', 'right']) {
    git(`checkout -b ${branch} base`);
    const models = open();
    for (const text of ['both', branch]) await textOf(models, asking(text));
    for (const command of ['add .', `commit -m ${branch}`]) git(command);
  }
  git('merge --no-edit left');

  const replay = open({ cacheOnly: true }, { GOOGLE_GEMINI_BASE_URL: server.url });
  const texts = await Promise.all(['both', 'left', 'right'].map((text) => textOf(replay, asking(text))));
  expect(texts).toEqual(['reply 2', 'reply 1', 'reply 3']);
  await expect(textOf(replay, asking('new'))).rejects.toMatchObject({ code: 'CACHE_MISS', incomplete: true });
  expect(server.stats.received).toBe(4);
});
