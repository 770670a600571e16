import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { adkTarget } from '../src/evals/adk-target.ts';
import { conversationCase } from './support/outcomes.ts';

const event = (parts, rest = {}) => ({ author: 'desk', content: { role: 'model', parts }, ...rest });

/** A stand-in for `adk api_server`. scripts/differential/adk.ts runs the real one. */
async function agentServer({ apps = ['desk'], run = () => [event([{ text: 'Hello' }])], info } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || 'null');
    const { method, url, headers } = request;
    requests.push({ route: `${method} ${url}`, body, headers });
    const send = (value, status = 200) => response.writeHead(status).end(JSON.stringify(value));
    if (url === '/list-apps') return send(apps);
    if (url.endsWith('/app-info')) return send(info ?? {}, info ? 200 : 404);
    if (url !== '/run') return send(body && { id: `s${requests.length}`, state: body.state });
    const events = run(response);
    if (events) send(events);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

function start(url, testCase = {}, { timeoutMs = 5000, signal = new AbortController().signal } = {}) {
  return adkTarget(url, { timeoutMs }).start(conversationCase(testCase), { record: () => {}, signal });
}

test('a case gets a session with its state, and the events become a turn', async () => {
  const call = (id, city) => ({ functionCall: { id, name: 'forecast', args: { city } } });
  const answer = (id, sky) => ({ functionResponse: { id, name: 'forecast', response: { sky } } });
  const run = () => [
    event([{ text: 'Looking.' }, call('1', 'Oslo'), call('2', 'Rome')]),
    event([answer('2', 'clear'), answer('1', 'snow')], { actions: { stateDelta: { asked: true } } }),
    event([{ text: 'Sn' }], { partial: true }),
    event([{ text: 'They differ.', thought: true }, { text: 'Snow, and sun.' }]),
    event([{ text: 'Done, I think.', thought: true }]),
  ];
  const { url, requests } = await agentServer({ run });
  const conversation = await start(url, { state: { floor: 2 }, session: { appName: 'old', userId: 'a/b' } });
  expect(await conversation.send('Weather?')).toEqual({
    prompt: 'Weather?',
    reply: 'Snow, and sun.',
    intermediate: ['Looking.'],
    calls: [
      { name: 'forecast', args: { city: 'Oslo' }, result: '{"sky":"snow"}' },
      { name: 'forecast', args: { city: 'Rome' }, result: '{"sky":"clear"}' },
    ],
  });
  expect(await conversation.end()).toEqual({ state: { floor: 2, asked: true } });
  const sessions = '/apps/desk/users/a%2Fb/sessions';
  expect(requests.map(({ route }) => route)).toEqual([
    'GET /list-apps',
    `POST ${sessions}`,
    'POST /run',
    `DELETE ${sessions}/s2`,
  ]);
  expect(requests[2].body).toMatchObject({ appName: 'desk', userId: 'a/b', sessionId: 's2' });
});

test("the app is the URL's, else the case's, and is never guessed among several", async () => {
  const { url, requests } = await agentServer({ apps: ['a', 'b'] });
  const appOf = (...args) =>
    start(...args).then(
      () => requests.at(-1).route.split('/')[2],
      (error) => error.incomplete && error.code,
    );
  const ofCase = { session: { appName: 'a' } };
  expect(await appOf(`${url}/apps/b/`, ofCase)).toBe('b');
  expect(await appOf(`${url}/dev-ui/?app=b`, ofCase)).toBe('b');
  expect(await appOf(url, ofCase)).toBe('a');
  expect(await appOf(url)).toBe('AGENT_APP_UNKNOWN');
  expect(await appOf(`${url}/apps/c`, ofCase)).toBe('AGENT_APP_UNKNOWN');
});

test('judges are told of the agent where the server describes it', async () => {
  const judged = { metrics: [{ type: 'hallucinations', judge: {} }] };
  const tools = [{ functionDeclarations: [{ name: 'book' }] }];
  const agentOf = async (info) =>
    (await (await start((await agentServer({ info })).url, judged)).end()).agent;
  expect(await agentOf({ agents: { desk: { instruction: 'Be kind.', tools } } })).toEqual({
    instructions: 'Be kind.',
    tools: [{ name: 'book', description: '', parameters: {} }],
  });
  expect(await agentOf(undefined)).toBeUndefined();
});

test.each([
  ['AGENT_REFUSED', (response) => void response.writeHead(500).end('Internal Server Error')],
  ['AGENT_NOT_ADK', (response) => void response.end('<html>')],
  ['AGENT_UNREACHABLE', (response) => void response.destroy()],
  ['AGENT_TIMEOUT', () => undefined],
  ['AGENT_NO_ANSWER', () => [event([{ text: 'The sky is' }], { errorCode: 'MAX_TOKENS' })]],
  ['AGENT_NO_ANSWER', () => [{ author: 'desk', errorCode: 'SAFETY' }]],
])("%s is not the agent's failure", async (code, run) => {
  const conversation = await start((await agentServer({ run })).url, {}, { timeoutMs: 700 });
  await expect(conversation.send('Hi')).rejects.toMatchObject({ code, incomplete: true });
});

test('an interrupt ends a turn with its own reason', async () => {
  const interrupt = new AbortController();
  const { url } = await agentServer({ run: () => interrupt.abort(new Error('Ctrl-C')) });
  const conversation = await start(url, {}, interrupt);
  await expect(conversation.send('Hi')).rejects.toThrow('Ctrl-C');
});

test('the token comes from ADK_API_TOKEN, never from the address', async () => {
  const { url, requests } = await agentServer();
  vi.stubEnv('ADK_API_TOKEN', 'a-test-token');
  onTestFinished(() => void vi.unstubAllEnvs());
  await start(url);
  expect(requests[0].headers.authorization).toBe('Bearer a-test-token');
  for (const address of [url.replace('http://', ''), url.replace('//', '//me:secret@')]) {
    expect(() => start(address)).toThrow(
      expect.objectContaining({ code: 'INVALID_AGENT_URL', incomplete: false }),
    );
  }
});
