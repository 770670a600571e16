import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  BaseMemberAgent,
  MemberAgentConfig,
  MemberAgentFactory,
  type MemberAgentInit,
  MemberAgentLoader,
  MemberAgentLogger,
} from '../src/agents/public.ts';
import { AuthenticationError } from '../src/models/failure.ts';
import { API_KEY, type Respond } from './support/model-server/index.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { type Files, functionSkill, instructionSkill, tempProject } from './support/project.ts';
import { promoteAll } from './support/promoted.ts';

const CLAUDE = 'anthropic:claude-sonnet-4-5';
const agentFile = (more = '') => `[agent]\nname = "a"\ntype = "plain"\ninstructions = "Help."\n${more}`;
const counter = functionSkill(
  'count',
  'context.state.n = (context.state.n ?? 0) + 1; return String(context.state.n);',
);
/** Calls the tool that the message names, with the arguments that follow, and repeats its result. */
const obedient: Respond = ({ text, toolResults }) => {
  const [, name, args] = text.match(/^call (\S+) (.*)/) ?? [];
  return name && !toolResults[0] ? { calls: [{ name, args: JSON.parse(args) }] } : undefined;
};
const COUNT = 'call count {"text": ""}';

async function served(files: Files = {}, respond: Respond = obedient) {
  const server = await modelServer({ respond });
  return { server, project: tempProject(files, server.env) };
}

describe('the library', () => {
  async function inProject(respond?: Respond, files?: Files) {
    const { server, project } = await served(files, respond);
    for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
    vi.spyOn(process, 'cwd').mockReturnValue(project.root);
    const stderr = vi.spyOn(console, 'error').mockImplementation(() => {});
    onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
    return { server, project, stderr };
  }
  const create = (init: Partial<MemberAgentInit> = {}) =>
    MemberAgentFactory.createAgent(
      new MemberAgentConfig({ name: 'a', type: 'plain', instructions: 'Help.', ...init }),
    );

  test('a config has its defaults and ranges, in either spelling', () => {
    const load = (more: object) =>
      new MemberAgentLoader().loadFromDict({
        agent: { name: 'a', type: 'x', instructions: { text: 'Go.' }, ...more },
      });
    expect(load({})).toMatchObject({ maxTokens: 2048, maxRetries: 3, description: '', metadata: {} });
    expect(load({})).not.toHaveProperty('temperature');
    expect(load({ max_tokens: 9, metadata: { a_b: 1, cD: 2 } })).toMatchObject({
      maxTokens: 9,
      metadata: { a_b: 1, cD: 2 },
    });
    for (const wrong of [
      { maxTokens: 8193 },
      { temperature: -1 },
      { toolSettings: { webSearch: { timeout: 121 } } },
    ])
      expect(() => load(wrong)).toThrow(/max_tokens|temperature|timeout/);
  });

  test("an agent sends its settings and the task's context, and logs without the key", async () => {
    const { server } = await inProject(() => ({ text: 'Done.', usage: { input: 7, output: 3 } }));
    const agent = create({ maxTokens: 50 });
    agent.logger = new MemberAgentLogger({ enableFileLogging: true });
    const result = await agent.execute(`Use ${API_KEY}`, { city: 'Oslo' });
    expect(result).toMatchObject({
      status: 'success',
      content: 'Done.',
      usageInfo: { totalTokens: 10 },
      retryCount: 0,
    });
    expect(server.requests[0]).toMatchObject({
      system: 'Help.',
      maxTokens: 50,
      text: expect.stringContaining('Oslo'),
    });
    expect(server.requests[0].temperature).toBeUndefined();
    expect(readFileSync(agent.logger.file as string, 'utf8')).toMatch(
      /Use \[redacted\].*\n.*execution_complete/,
    );
  });

  test.each([undefined, CLAUDE])("the provider's own tools are used on %s", async (model) => {
    const sources = [1, 2].map((n) => ({ title: `Page ${n}`, url: `https://example.com/${n}` }));
    const { server, stderr } = await inProject(({ index }) => ({
      text: 'Found.',
      ...(index === 0 && { sources }),
    }));
    const webSearch = { maxResults: 1, includeRawContent: true };
    const found = await create({ model, type: 'web_search', toolSettings: { webSearch } }).execute('Look.');
    expect(found.metadata.sources).toEqual(sources.slice(0, 1));
    expect(found.warningMessage).toContain('include_raw_content has no effect');
    expect(stderr.mock.calls.join()).toContain('include_raw_content');
    await create({ model, type: 'code_execution' }).execute('Add.');
    expect(server.requests.map(({ providerTools }) => providerTools)).toEqual([
      ['web_search'],
      ['code_execution'],
    ]);
  });

  test('an agent that cannot work is refused when it is made', async () => {
    await inProject();
    expect(() => create({ type: 'code_execution', model: 'openai:gpt-5' })).toThrow(
      'has no code_execution tool',
    );
    expect(() => create({ type: 'plane' })).toThrow('no agent type');
    vi.stubEnv('ANTHROPIC_API_KEY', '');
    expect(() => create({ model: CLAUDE })).toThrow(AuthenticationError);
  });

  test('retries are counted, and max_retries and timeout_seconds hold', async () => {
    const { server } = await inProject(({ text, index }) =>
      text === 'slow' ? { fault: 'hang' } : index === 0 ? { fault: 'server_error' } : 'Back.',
    );
    expect(await create().execute('Hi')).toMatchObject({ content: 'Back.', retryCount: 1 });
    const failed = await create({ maxRetries: 0, timeoutSeconds: 0.3 }).execute('slow');
    expect(failed).toMatchObject({ errorCode: 'MODEL_TIMEOUT', maxRetriesExceeded: true, retryCount: 0 });
    expect(server.requests).toHaveLength(3);
  });

  test('a skill is used once it is mounted, and only at min_tier', async () => {
    const { project } = await inProject(obedient, counter);
    const agent = create({ skills: ['count'] });
    onTestFinished(() => agent.cleanup());
    expect((await agent.execute(COUNT)).errorMessage).toMatch(/draft.*edd promote count/);
    await promoteAll(project.root);
    expect((await agent.execute(COUNT)).content).toBe('1');
    await expect(create({ skills: ['count'], minTier: 2 }).initialize()).rejects.toThrow(
      'tier 1, and min_tier is 2',
    );
    project.write(functionSkill('count', "return 'edited';"));
    expect((await agent.execute(COUNT)).content).toBe('1');
    await expect(create({ skills: ['count'] }).initialize()).rejects.toThrow('stale');
  });

  test('registered and plugin types', async () => {
    const { project } = await inProject(undefined, {
      'agents/a.toml': '[agent]\nname = "a"\n[agent.plugin]\npath = "echo.ts"\nagent_class = "Echo"',
      'agents/echo.ts': `import { BaseMemberAgent, MemberAgentResult } from 'edd-agent-tools';
        export class Echo extends BaseMemberAgent {
          async initialize() { this.mark = '!'; }
          async execute(task: string) { return MemberAgentResult.success(task + this.mark, this.agentName, this.agentType); }
        }`,
    });
    const config = MemberAgentConfig.fromToml(project.path('agents/a.toml'));
    expect((await MemberAgentFactory.createAgent(config).execute('hi')).content).toBe('hi!');
    MemberAgentFactory.registerAgent('idle', class Idle extends BaseMemberAgent {});
    expect(MemberAgentFactory.getSupportedTypes()).toEqual(['plain', 'web_search', 'code_execution', 'idle']);
    await expect(create({ type: 'idle' }).execute('hi')).rejects.toMatchObject({ code: 'NOT_IMPLEMENTED' });
  });
});

describe('the command line', () => {
  test('list says which agents are ready, and why not', async () => {
    const project = tempProject({
      ...counter,
      'agents/a.toml': agentFile('skills = ["count"]'),
      'agents/b.toml': agentFile('top_p = 0.5').replace('"a"', '"b"'),
    });
    const { agents, problems } = (await project.edd('agent', 'list', '--json')).json();
    expect(agents).toMatchObject([
      { name: 'a', ready: false },
      { name: 'b', ready: true },
    ]);
    expect(problems).toMatchObject([{ code: 'SKILL_NOT_MOUNTED' }, { code: 'SETTING_UNHONOURED' }]);
  });

  test('run holds a conversation on standard input, which outlasts a failed turn', async () => {
    const files = { ...counter, 'agents/a.toml': agentFile('skills = ["count"]') };
    const { project } = await served(files, (request) =>
      request.text === 'bad' ? { fault: 'safety' } : obedient(request),
    );
    await promoteAll(project.root);
    const { child, done } = project.start(['agent', 'run', 'a', '--json']);
    child.stdin.end(`${COUNT}\r\n\nbad\n${COUNT}`);
    const { code, json } = await done;
    expect(json().turns).toMatchObject([
      { reply: '1' },
      { error: { code: 'MODEL_NO_ANSWER' } },
      { reply: '2' },
    ]);
    expect(code).toBe(3);
  });

  test('eval replays what has side effects, keeps the limits, and needs no connector', async () => {
    const publish = (topic: string) => `call mqtt.publish {"topic": "${topic}", "payload": "x"}`;
    const mock = { 'mqtt.publish': 'sent', mail: 'mailed' };
    const cases = [
      {
        id: 'replayed',
        prompt: publish('alerts/a'),
        mock,
        expect: { equals: 'sent', tools: [{ name: 'mqtt.publish' }] },
      },
      { id: 'limited', prompt: publish('other'), mock, expect: { contains: 'not among the allowed' } },
      { id: 'unmocked', prompt: publish('alerts/a'), expect: 'sent' },
      { id: 'mocked', prompt: 'call mail {"text": ""}', mock, expect: 'mailed' },
      { id: 'real', prompt: COUNT, state: { n: 4 }, expect: { equals: '5', state: { n: 5 } } },
      {
        id: 'read',
        prompt: 'call read {"skill_name": "guide", "file_path": "more.md"}',
        expect: { contains: 'Detail' },
      },
    ];
    const tools = '[[tools]]\nname = "mqtt.publish"\nconnector = "absent"\nallowed_topics = ["alerts/+"]';
    const { project, server } = await served({
      ...counter,
      ...functionSkill('mail', "return 'really sent';", { sideEffects: true }),
      ...instructionSkill('guide', 'Explains things.'),
      'skills/guide/more.md': 'Detail.',
      'agents/a.toml': agentFile(`skills = ["count", "mail", "guide"]\n${tools}`),
      'a.evalset.json': { cases },
    });
    await promoteAll(project.root);
    const evaluate = async () =>
      (await project.edd('eval', 'a.evalset.json', '--agent', 'a', '--json')).json();
    const statuses = (await evaluate()).cases.map(({ status }) => status);
    expect(statuses).toEqual(['passed', 'passed', 'error', 'passed', 'passed', 'passed']);
    const paid = server.requests.length;
    await evaluate();
    expect(server.requests).toHaveLength(paid);
  });

  test('a plugin agent is run and evaluated with no key', async () => {
    const project = tempProject({
      'agents/a.toml': '[agent]\nname = "a"\n[agent.plugin]\npath = "a.ts"\nagent_class = "A"',
      'agents/a.ts': `import { AgentExecutor, Complete } from 'edd-agent-tools';
        export class A extends AgentExecutor {
          async execute({ input, output }) { await output.write('Working.'); return new Complete(input.message.toUpperCase()); }
        }`,
      'a.evalset.json': { cases: [{ prompt: 'hi', expect: 'HI' }] },
    });
    expect(await project.edd('agent', 'run', 'a', 'hi')).toMatchObject({
      code: 0,
      stdout: 'Working.\nHI\n',
      stderr: '',
    });
    expect(await project.edd('eval', 'a.evalset.json', '--agent', 'a')).toMatchObject({ code: 0 });
  });
});
