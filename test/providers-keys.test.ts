import { afterEach, expect, test, vi } from 'vitest';
import { AuthenticationError, createAuthenticatedModel, GeminiClient } from '../src/models/public.ts';
import { API_KEY } from './support/model-server/index.ts';
import { asking, servedModels } from './support/models.ts';

const IDS = [
  'gemini-3.8-flash',
  'google-vertex:gemini-3.8-flash',
  'anthropic:claude-haiku-4-5',
  'openai:gpt-5',
];
const only = (env, names: RegExp) =>
  Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name)));
const dotenv = (env) =>
  Object.entries(env)
    .map((pair) => pair.join('='))
    .join('\n');

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test.each(IDS)('%s with no key names the ways forward', async (model) => {
  const models = (await servedModels()).open({ model }, {});
  const error = await models
    .get()
    .generate(asking('a'))
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(AuthenticationError);
  expect(error).toMatchObject({
    code: 'NO_API_KEY',
    hint: expect.stringMatching(/_API_KEY.*OPENAI_BASE_URL.*offline/),
  });
  expect(models.stopped()).toBe(error);
});

test.each(IDS)('%s never shows a bad key that the service echoes', async (model) => {
  const { open, server } = await servedModels();
  const key = 'a-wrong-key-0123456789';
  const env = { ...server.env, GOOGLE_API_KEY: key, ANTHROPIC_API_KEY: key, OPENAI_API_KEY: key };
  const error = await open({ model }, env)
    .get()
    .generate(asking('a'))
    .catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'BAD_API_KEY', message: expect.stringContaining('Got: [redacted]') });
});

test.each(IDS)('%s sends no key from the shell to an endpoint from .env', async (model) => {
  const { open, project, server } = await servedModels({}, { model, cache: false });
  const keys = only(server.env, /KEY/);
  project.write({ '.env': dotenv(only(server.env, /URL/)) });
  await expect(open({}, keys).get().generate(asking('a'))).rejects.toMatchObject({
    hint: expect.stringContaining('never goes'),
  });
  expect(server.requests).toEqual([]);

  project.write({ '.env': dotenv(server.env) });
  await open(
    {},
    { GOOGLE_API_KEY: 'of-the-shell', ANTHROPIC_API_KEY: 'of-the-shell', OPENAI_API_KEY: 'of-the-shell' },
  )
    .get()
    .generate(asking('a'));
  expect(server.requests).toHaveLength(1);
});

test.each(IDS)('the SDK of %s takes nothing from the environment', async (model) => {
  for (const name of ['OPENAI_ORG_ID', 'OPENAI_PROJECT_ID', 'ANTHROPIC_AUTH_TOKEN', 'GEMINI_API_KEY'])
    vi.stubEnv(name, 'leak');
  for (const name of ['OPENAI_CUSTOM_HEADERS', 'ANTHROPIC_CUSTOM_HEADERS']) vi.stubEnv(name, 'x-token: leak');
  const { models, server } = await servedModels({}, { model });
  await models.get().generate(asking('a'));
  expect(JSON.stringify(server.requests[0].headers)).not.toContain('leak');
});

test('Vertex AI signs in with a credentials file', async () => {
  const { open, project, server } = await servedModels({}, { model: IDS[1], cache: false });
  project.write({
    subject: 'an-identity',
    'cloud.json': {
      type: 'external_account',
      audience: 'local',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: `${server.url}/token`,
      credential_source: { file: project.path('subject') },
    },
  });
  const env = {
    GOOGLE_VERTEX_BASE_URL: server.url,
    GOOGLE_CLOUD_PROJECT: 'p',
    GOOGLE_APPLICATION_CREDENTIALS: 'cloud.json',
  };
  const ask = (more = {}) =>
    open({}, { ...env, ...more })
      .get()
      .generate(asking('a'));
  await ask();
  expect(server.requests).toMatchObject([
    { provider: 'vertex', headers: { authorization: `Bearer ${API_KEY}` } },
  ]);
  await expect(ask({ GOOGLE_APPLICATION_CREDENTIALS: 'absent.json' })).rejects.toMatchObject({
    code: 'BAD_API_KEY',
  });
  await expect(ask({ GOOGLE_CLOUD_LOCATION: 'a.b/c' })).rejects.toThrow('not a location');
});

test('the flag wins over EDD_MODEL, which wins over the config', async () => {
  const { open } = await servedModels({}, {}, { 'edd.config.json': { model: 'openai:c' } });
  const env = { EDD_MODEL: 'openai:b' };
  expect([open({ model: 'openai:a' }, env).id, open({}, env).id, open().id]).toEqual([
    'openai:a',
    'openai:b',
    'openai:c',
  ]);
  for (const model of ['ollama:qwen3', 'claude-haiku-4-5', 'openai:', 'gemini/../x']) {
    expect(() => open({ model })).toThrow('is not a model id');
  }
});

test('offline reaches no model, not even one named by id', async () => {
  const { models, server } = await servedModels({}, { model: 'offline' });
  for (const id of [undefined, IDS[0]])
    await expect(models.get(id).generate(asking('a'))).rejects.toMatchObject({ code: 'OFFLINE' });
  expect(server.stats.received).toBe(0);
});

test("a library user gets the project's model", async () => {
  const { project, server } = await servedModels();
  vi.spyOn(process, 'cwd').mockReturnValue(project.root);
  expect(() => createAuthenticatedModel(IDS[2])).toThrow(AuthenticationError);
  project.write({ '.env': dotenv(server.env) });
  expect(createAuthenticatedModel(IDS[2]).id).toBe(IDS[2]);
  const reply = await new GeminiClient({ model: IDS[3] })
    .request('Hi')
    .system('Be brief.')
    .addText('there')
    .execute();
  expect(reply).toMatchObject({ text: 'You said: Hi\nthere', modelVersion: 'gpt-5', usage: { requests: 1 } });
  expect(server.requests[0].system).toBe('Be brief.');
});
