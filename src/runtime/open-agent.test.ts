import { expect, onTestFinished, test, vi } from 'vitest';
import { modelServer } from '../../test/support/model-server/vitest.ts';
import { openOnlyAgent as open } from '../../test/support/open-agent.ts';
import { executorAgent } from '../../test/support/serve.ts';

test('a member agent remembers its conversation, and no other', async () => {
  const model = await modelServer();
  const agent = await open(
    { 'agents/a.toml': '[agent]\nname="a"\ntype="plain"\ninstructions="Help."' },
    model.env,
  );
  const steps = [];
  const chat = agent.converse({ record: (step) => steps.push(step.type) });
  expect(await chat.send('one')).toMatchObject({ text: 'You said: one', usage: { requests: 1 } });
  expect(steps.join(' ')).toBe(
    'user_message bundle_loaded context_loaded tools_resolved system_init llm_call response run_end',
  );
  await chat.send('two');
  await agent.converse().send('three');
  expect(model.requests.map(({ messages }) => messages.length)).toEqual([1, 3, 1]);
});

test('a BaseMemberAgent plugin is initialised once, gets its history, and fails with its own code', async () => {
  const agent = await open({
    'agents/a.toml': '[agent]\nname="a"\n[agent.plugin]\npath="a.ts"\nagent_class="A"',
    'agents/a.ts': `import { BaseMemberAgent, MemberAgentResult } from 'edd-agent-tools';
      export class A extends BaseMemberAgent {
        starts = 0;
        async initialize() { this.starts++; }
        async execute(task, _, { history }) {
          if (task === 'no') return MemberAgentResult.error('Refused.', 'a', 'a', { errorCode: 'NO' });
          return MemberAgentResult.success([this.agentName, task, this.starts, history.length].join(), 'a', 'a');
        }
      }`,
  });
  const chat = agent.converse();
  expect((await chat.send('x')).text).toBe('a,x,1,0');
  await expect(chat.send('no')).rejects.toMatchObject({ code: 'NO', message: 'Refused.' });
  expect((await chat.send('y')).text).toBe('a,y,1,2');
});

test('each misuse of the runtime has its own code', async () => {
  const agent = await open(
    executorAgent(
      'a',
      `const attempt = (promise) => promise.then(() => 'allowed', (error) => error.code);
      const cycle = {}; cycle.self = cycle;
      const { eventLog } = request.sessionContext;
      if (message === 'keep') globalThis.kept = request;
      if (message === 'late') return new Complete([kept.isActive, await attempt(kept.output.write(1))]);
      if (message === 'foreign') await kept.sessionContext.eventLog.append('note', 1);
      if (message === 'in init') return new Complete(this.early);
      if (message === 'cycle') await request.output.write(cycle);
      if (message === 'lossy') return new Complete({ found: new Map() });
      if (message === 'huge') await eventLog.append('note', 'x'.repeat(5e6));
      if (message === 'reserved') await eventLog.append('turn.completed', {});
      if (message === 'unbound') await new EventLog().get();
      if (message === 'plain') return 'text';
      if (message === 'flood') for (;;) request.output.write(1);
      return new Complete();`,
      { init: `this.early = await session.eventLog.append('note', 1).catch((error) => error.code);` },
    ),
  );
  const chat = agent.converse();
  await chat.send('keep');
  expect((await chat.send('late')).value).toEqual([false, 'OUTPUT_NOT_ACTIVE']);
  expect((await chat.send('in init')).value).toBe('EVENT_APPEND_NOT_ACTIVE');
  for (const [message, code] of Object.entries({
    foreign: 'SESSION_CONTEXT_BINDING_MISMATCH',
    cycle: 'EVENT_SERIALIZATION_FAILED',
    lossy: 'EVENT_SERIALIZATION_FAILED',
    huge: 'EVENT_SERIALIZATION_FAILED',
    reserved: 'EVENT_SERIALIZATION_FAILED',
    unbound: 'AGENT_RUNTIME_NOT_CONFIGURED',
    plain: 'INVALID_EXECUTION_RESULT',
    flood: 'TOO_MANY_WRITES',
  }))
    await expect(agent.converse().send(message), message).rejects.toMatchObject({ code });
});

test('a plugin that cannot load or start says why', async () => {
  await expect(open(executorAgent('a', 'return ('))).rejects.toMatchObject({
    code: 'AGENT_EXECUTOR_LOAD_FAILED',
    line: expect.any(Number),
  });
  await expect(
    open({ ...executorAgent('a', ''), 'agents/a.ts': 'export class Agnt {}' }),
  ).rejects.toMatchObject({
    code: 'AGENT_EXECUTOR_LOAD_FAILED',
    hint: 'Did you mean "Agnt"?',
  });
  const agent = await open(executorAgent('a', '', { init: `throw new Error('No table.');` }));
  await expect(agent.converse().send('x')).rejects.toMatchObject({
    code: 'AGENT_INIT_FAILED',
    message: expect.stringContaining('No table.'),
  });
});

test("a plugin that extends a built-in agent is served its file's model by the host", async () => {
  const model = await modelServer();
  for (const [name, value] of Object.entries(model.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const toml = 'type = "plain"\ninstructions = "Help."\nmodel = "google-gla:gemini-2.5-flash-lite"';
  const agent = await open(
    {
      ...executorAgent('a', '', { toml }),
      'agents/a.ts': `import { PlainMemberAgent } from 'edd-agent-tools';
        export class Agent extends PlainMemberAgent {
          execute(task: string) { return super.execute(task + (process.env.GOOGLE_API_KEY ?? ', keyless')); }
        }`,
    },
    model.env,
  );
  expect((await agent.converse().send('hi')).text).toBe('You said: hi, keyless');
  expect(model.requests).toMatchObject([{ model: 'gemini-2.5-flash-lite', system: 'Help.' }]);
});
