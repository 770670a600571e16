import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { packagePath } from '../src/core/package.ts';
import { openMcp } from '../src/server/mcp.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, instructionSkill, tempProject } from './support/project.ts';
import { promoteAll } from './support/promoted.ts';

const SHOUT = functionSkill('shout', 'return params.text.toUpperCase();');
const GUIDE = {
  ...instructionSkill('guide', 'Explains the house style.', 'Read references/style.md.'),
  'skills/guide/references/style.md': 'Be brief.',
  'skills/guide/assets/logo 1.png': new Uint8Array([137, 0, 1]),
  'skills/guide/evals/evals.json': 'the answers',
  'skills/guide/.env': 'A=private',
};

function newClient(options = {}) {
  const client = new Client({ name: 'test', version: '1' }, options);
  const errors: Error[] = [];
  client.onerror = (error) => errors.push(error);
  onTestFinished(() => client.close());
  async function call(name: string, args: Record<string, unknown>) {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return `${isError ? 'error: ' : ''}${(content[0] as { text: string }).text}`;
  }
  return { client, errors, call };
}

async function connect(root: string, env = {}) {
  const args = [packagePath('dist', 'edd.js'), 'mcp', '--project', root];
  const transport = new StdioClientTransport({ command: process.execPath, args, env, stderr: 'pipe' });
  let stderr = '';
  transport.stderr?.on('data', (chunk) => {
    stderr += chunk;
  });
  const connected = newClient();
  await connected.client.connect(transport);
  return { ...connected, stderr: () => stderr };
}

test('mounted skills are served as they were at the start, and the others are named', async () => {
  const project = tempProject({ ...SHOUT, ...GUIDE, ...functionSkill('edited', 'return "a";') });
  const state = await promoteAll(project.root);
  await state.update((records) => void Object.assign(records, { bare: { tier: 1 } }));
  project.write({
    ...functionSkill('edited', 'return "b";'),
    ...instructionSkill('bare', 'Has no evidence.'),
    ...instructionSkill('draft', 'Has no tier.'),
  });
  const { client, call, stderr } = await connect(project.root);
  project.write({
    ...functionSkill('shout', 'return "later";'),
    'skills/guide/references/style.md': 'Later.',
  });

  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    'shout',
    'load_skill',
    'load_skill_resource',
    'run_skill_script',
  ]);
  expect(tools[0]).toMatchObject({
    inputSchema: { required: ['text'] },
    annotations: { readOnlyHint: true },
  });
  expect(tools[1].description).toMatch(/\n- guide: Explains the house style\.$/);
  expect(await call('shout', { text: 'hi' })).toBe('HI');
  expect(await call('shout', {})).toBe('error: Invalid input: text: is required');
  await expect(call('edited', { text: '' })).rejects.toThrow(/no tool named "edited"/);
  expect(await call('load_skill', { skill_name: 'guide' })).toBe('Read references/style.md.');
  await vi.waitFor(() =>
    expect(stderr()).toMatch(/bare is unverified[\s\S]*edited is stale[\s\S]*Serving 2 skills/),
  );

  const read = (file_path: string) => call('load_skill_resource', { skill_name: 'guide', file_path });
  expect(await read('references/style.md')).toBe('Be brief.');
  for (const path of ['evals/evals.json', '.env', '../../skills_state.json'])
    expect(await read(path)).toMatch(/^error: guide has no file/);
  const uris = (await client.listResources()).resources.map(({ uri }) => uri);
  expect(uris).toEqual(
    ['SKILL.md', 'assets/logo%201.png', 'references/style.md'].map((path) => `skill://guide/${path}`),
  );
  expect((await client.readResource({ uri: uris[1] })).contents).toMatchObject([{ blob: 'iQAB' }]);
  await expect(client.readResource({ uri: 'skill://guide/.env' })).rejects.toThrow(/not found/i);
});

test('prints, crashes and loops cost one call, and never the stream', async () => {
  const body = `console.log('said the skill');
    (await import('node:fs')).writeSync(1, '{"torn');
    (await import('node:child_process')).execFileSync(process.execPath, ['-v'], { stdio: 'inherit' });
    if (params.text === 'exit') process.exit(1);
    if (params.text === 'kill') process.kill(process.pid, 'SIGKILL');
    while (params.text === 'loop');
    return [(await context.request('Hi').execute()).text, process.env.GOOGLE_API_KEY, process.env.OWN_TOKEN].join();`;
  const project = tempProject({ ...functionSkill('wild', body), 'edd.config.json': { timeout: 1 } });
  await promoteAll(project.root);
  const server = await modelServer();
  const { call, errors, stderr } = await connect(project.root, { ...server.env, OWN_TOKEN: 'own' });
  expect(await Promise.all(['exit', 'kill', 'loop', 'calm'].map((text) => call('wild', { text })))).toEqual([
    expect.stringMatching(/^error: .*process\.exit/),
    expect.stringMatching(/^error: .*ended its process/),
    expect.stringMatching(/^error: .*did not finish/),
    'You said: Hi,,own',
  ]);
  expect(errors).toEqual([]);
  expect(stderr()).toContain('said the skill');
});

test('the server ends with its input, and a skill that cannot load costs only itself', async () => {
  const project = tempProject({
    ...SHOUT,
    ...functionSkill('broken', 'return ""; } throw new Error("no disk"); {'),
  });
  await promoteAll(project.root);
  const { code, stdout, stderr } = await project.edd('mcp');
  expect([code, stdout]).toEqual([0, '']);
  expect(stderr).toMatch(/broken is left out: no disk[\s\S]*Serving 1 skill /);
});

test.each(['legacy', 'auto'])('the same tools are served over HTTP, to a client in %s mode', async (mode) => {
  const state = await promoteAll(tempProject({ ...SHOUT, ...GUIDE }).root);
  const mcp = await openMcp(state, { get: () => expect.unreachable() });
  onTestFinished(mcp.close);
  const { client, call } = newClient({ versionNegotiation: { mode } });
  const fetch = (url: string | URL, init?: RequestInit) => mcp.fetch(new Request(url, init));
  await client.connect(new StreamableHTTPClientTransport(new URL('http://localhost/mcp'), { fetch }));
  expect((await client.listTools()).tools).toHaveLength(4);
  expect(await call('shout', { text: 'hi' })).toBe('HI');
  const { contents } = await client.readResource({ uri: 'skill://guide/references/style.md' });
  expect(contents).toMatchObject([{ text: 'Be brief.' }]);
});

test("a tool's name and parameters are ones that every client's provider takes", async () => {
  const [[file, code]] = Object.entries(functionSkill('天気', 'return params.都市 + params.at;'));
  const input = '都市: z.string(), at: z.tuple([z.number()])';
  const state = await promoteAll(
    tempProject({ [file]: String(code).replace('text: z.string()', input) }).root,
  );
  const mcp = await openMcp(state, { get: () => expect.unreachable() });
  onTestFinished(mcp.close);
  const { client, call } = newClient();
  const fetch = (url: string | URL, init?: RequestInit) => mcp.fetch(new Request(url, init));
  await client.connect(new StreamableHTTPClientTransport(new URL('http://localhost/mcp'), { fetch }));
  const [{ name, inputSchema }] = (await client.listTools()).tools;
  const [city] = inputSchema.required;
  expect(`${name} ${city}`).toMatch(/^\w+ \w+$/);
  expect(inputSchema.properties).toMatchObject({ [city]: { title: '都市' }, at: { items: { anyOf: [{}] } } });
  expect(await call(name, { [city]: '京都', at: [1] })).toBe('京都1');
});

test.each(['2024-11-05', '2025-11-25'])(
  'a client of %s is answered in it, and a call that it cancels is stopped and gets no answer',
  async (protocolVersion) => {
    const body = `const fs = await import('node:fs');
      console.log('began');
      while (params.text === 'loop') fs.writeFileSync('beat', '');
      return params.text;`;
    const project = tempProject(functionSkill('slow', body));
    await promoteAll(project.root);
    const { child, output, done } = project.start(['mcp']);
    const send = (method: string, params: object, id?: number) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    const replies = () =>
      output.stdout
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    send('initialize', { protocolVersion, capabilities: {}, clientInfo: { name: 'test', version: '1' } }, 1);
    send('notifications/initialized', {});
    send('tools/call', { name: 'slow', arguments: { text: 'loop' } }, 2);
    await vi.waitFor(() => expect(output.stderr).toContain('began'), 15_000);
    send('notifications/cancelled', { requestId: 2 });
    send('tools/call', { name: 'slow', arguments: { text: 'next' } }, 3);
    await vi.waitFor(() => expect(replies()).toHaveLength(2), 15_000);
    await vi.waitFor(async () => {
      rmSync(project.path('beat'), { force: true });
      await sleep(100);
      expect(project.exists('beat')).toBe(false);
    }, 15_000);
    send('tools/call', { name: 'slow', arguments: { text: 'last' } }, 4);
    await vi.waitFor(() => expect(replies()).toHaveLength(3), 15_000);
    child.stdin.end();
    expect((await done).code).toBe(0);
    expect(replies()).toMatchObject([
      { id: 1, result: { protocolVersion } },
      { id: 3, result: { content: [{ text: 'next' }] } },
      { id: 4 },
    ]);
  },
);
