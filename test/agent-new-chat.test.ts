import { expect, test } from 'vitest';
import { readAgentDefinition } from '../src/agents/definition.ts';
import { openAgentChat, saveProposal } from '../src/authoring/agent-chat.ts';
import { proposeAgent } from '../src/authoring/agent-proposal.ts';
import { SkillsState } from '../src/skills/state.ts';
import { servedModels } from './support/models.ts';
import { type Files, instructionSkill } from './support/project.ts';
import { promoteAll } from './support/promoted.ts';

const MONITOR = {
  name: 'monitor',
  description: 'Raises an alert when a room is hot.',
  type: 'plain',
  instructions: 'Above 30 degrees, publish an alert.\nOtherwise do nothing.',
  skills: [],
  trigger: { connector: 'plant', topic: 'sensors/+/temp', qos: 1 },
  publish: { connector: 'plant', allowed_topics: ['alerts/+'] },
  sql: null,
};
const CONFIG = {
  connectors: {
    plant: { url: 'mqtt://operator:correct-horse@localhost:1884' },
    alias: { url: 'mqtt://127.0.0.1:1884' },
    history: { url: 'postgres://localhost/readings' },
  },
};

/** The model gives each definition in turn, and the last one from then on. */
async function chatWith(definitions: unknown[], files: Files = {}) {
  const { server, project, models } = await servedModels(
    {
      respond: ({ index }) => ({
        json: { reply: `Answer ${index}`, definition: definitions[Math.min(index, definitions.length - 1)] },
      }),
    },
    {},
    { 'edd.config.json': CONFIG, ...instructionSkill('triage', 'Ranks alerts.'), ...files },
  );
  await promoteAll(project.root);
  project.write(instructionSkill('unproven', 'Was never promoted.'));
  const state = new SkillsState(project.root);
  const say = (message: string, chat?: string) => proposeAgent({ state, models, message, chat });
  const save = (chat: Awaited<ReturnType<typeof say>>) =>
    saveProposal(state, chat.id, chat.proposal?.revision ?? '');
  return { server, project, state, say, save };
}

test('a question, a proposal, its file, and a later change in the same chat', async () => {
  const writing = { ...MONITOR, sql: { connector: 'history', allow_writes: true, max_rows: null } };
  const { server, project, state, say, save } = await chatWith([null, MONITOR, writing]);

  const asked = await say('Watch the rooms. The password is correct-horse.');
  expect(asked).toMatchObject({ agent: null, proposal: null });
  const { system } = server.requests[0];
  expect(system).toMatch(/"name": "plant",\s+"kind": "mqtt"/);
  expect(system).toContain('Ranks alerts.');
  expect(JSON.stringify(server.requests[0].body)).not.toMatch(/correct-horse|localhost|operator|unproven/);

  const proposed = await say('Above 30.', asked.id);
  expect(server.requests[1].text).toContain('Watch the rooms.');
  expect(proposed.proposal?.abilities).toContainEqual({
    text: 'Publishes to "alerts/+" on the broker "plant".',
    acts: true,
  });
  expect(project.exists('agents')).toBe(false);

  const { file } = await save(proposed);
  expect(readAgentDefinition(file)).toMatchObject({ name: 'monitor', trigger: MONITOR.trigger });
  expect(project.read('.edd/chats/monitor.json')).not.toContain('correct-horse');
  await expect(openAgentChat(state.project, asked.id)).rejects.toMatchObject({ code: 'UNKNOWN_CHAT' });

  const changed = await say('Log each alert too.', 'monitor');
  expect(changed.messages).toHaveLength(6);
  expect(changed.proposal).toMatchObject({ replaces: project.read('agents/monitor.toml') });
  expect(changed.proposal?.abilities).toContainEqual({
    text: expect.stringMatching(/WRITES.*"history"/),
    acts: true,
  });
  expect(await openAgentChat(state.project, 'monitor')).toEqual(changed);
});

test.each([
  ['a plugin', { plugin: { path: 'x.ts', agent_class: 'X' } }, /unknown key \\"plugin/],
  ['an unknown connector', { trigger: { ...MONITOR.trigger, connector: 'plan' } }, /Did you mean \\"plant/],
  [
    'a database as a broker',
    { trigger: { ...MONITOR.trigger, connector: 'history' } },
    /mqtt:\/\/ is needed/,
  ],
  ['a skill that is not mounted', { skills: ['unproven'] }, /not mounted/],
  ['a loop', { publish: { connector: 'plant', allowed_topics: ['#'] } }, /trigger the agent itself/],
  ['a loop by two names', { publish: { connector: 'alias', allowed_topics: ['#'] } }, /are one broker/],
  ['a path as a name', { name: '../up' }, /cannot be used in URLs/],
  ["another agent's name", { name: 'Taken' }, /is taken by agents\/other.toml/],
  ["a broken agent's file", { name: 'broken' }, /is taken by agents\/broken.toml/],
])('%s goes back to the model', async (_, fault, told) => {
  const { server, say } = await chatWith([{ ...MONITOR, ...fault }, MONITOR], {
    'agents/other.toml': '[agent]\nname = "taken"\ntype = "plain"\ninstructions = "Hi."',
    'agents/broken.toml': '[agent',
  });
  expect((await say('Watch the rooms.')).proposal?.name).toBe('monitor');
  expect(server.requests[1].text).toMatch(told);
});

test('a model that never gets it right is asked three times, and nothing is kept', async () => {
  const { server, project, say } = await chatWith([{ ...MONITOR, skills: ['invented'] }]);
  await expect(say('Watch.')).rejects.toMatchObject({
    code: 'MODEL_INVALID_OUTPUT',
    message: expect.stringContaining('invented'),
  });
  expect(server.requests).toHaveLength(3);
  expect(project.exists('.edd/chats')).toBe(false);
});

test('the same description is not paid for twice, and its second draft cannot replace the first', async () => {
  const { server, say, save } = await chatWith([MONITOR]);
  const [first, second] = [await say('Watch.'), await say('Watch.')];
  expect(server.requests).toHaveLength(1);
  await save(first);
  await expect(save(second)).rejects.toMatchObject({ code: 'AGENT_EXISTS' });
});

const BY_HAND = `# Owned by the night shift.
[agent]
name = "monitor"
daily_cost_usd = 2

[agent.plugin]
path = "monitor.ts"
agent_class = "Monitor"
`;
const DESCRIBED = { ...MONITOR, instructions: '', trigger: null, publish: null };

test.each([BY_HAND, `\uFEFF${BY_HAND.replaceAll('\n', '\r\n')}`])(
  'a file written by hand keeps its name and all else',
  async (text) => {
    const { server, project, say, save } = await chatWith([{ ...DESCRIBED, name: 'renamed' }, DESCRIBED], {
      'agents/night.toml': text,
    });
    await save(await say('Describe it.', 'monitor'));
    expect(server.requests[1].text).toContain('The name must stay monitor');
    expect(project.read('agents/night.toml')).toBe(
      BY_HAND.replace('= 2\n', `= 2\ndescription = "${MONITOR.description}"\n`),
    );
  },
);

test('an edit made after a proposal was shown is not undone', async () => {
  const { project, state, say, save } = await chatWith([DESCRIBED], { 'agents/monitor.toml': BY_HAND });
  const chat = await say('Describe it.', 'monitor');
  const edited = BY_HAND.replace('= 2', '= 3');
  project.write({ 'agents/monitor.toml': edited });
  await expect(save(chat)).rejects.toMatchObject({ code: 'PROPOSAL_OUTDATED' });
  expect(project.read('agents/monitor.toml')).toBe(edited);
  expect((await openAgentChat(state.project, 'monitor')).proposal).toBeNull();
});

test("a password in an agent's instructions is neither sent nor lost", async () => {
  const { server, project, say, save } = await chatWith([{ ...DESCRIBED, instructions: 'Use [redacted].' }], {
    'agents/monitor.toml': BY_HAND.replace('daily', 'instructions = "Use correct-horse."\ndaily'),
  });
  await save(await say('Describe it.', 'monitor'));
  expect(server.requests[0].text).toContain('Use [redacted].');
  expect(project.read('agents/monitor.toml')).toContain('Use correct-horse.');
});

test('bad input asks no model', async () => {
  const { server, project, say } = await chatWith([MONITOR], {
    'agents/monitor.toml': BY_HAND,
    'elsewhere.toml': BY_HAND,
    '.edd/chats/monitor.json': { version: 2 },
  });
  await expect(say(' \n')).rejects.toMatchObject({ code: 'EMPTY_MESSAGE' });
  await expect(say('x'.repeat(20_001))).rejects.toMatchObject({ code: 'MESSAGE_TOO_LONG' });
  await expect(say('Hi', 'monitr')).rejects.toMatchObject({ hint: 'Did you mean "monitor"?' });
  await expect(say('Hi', project.path('elsewhere.toml'))).rejects.toMatchObject({ code: 'UNKNOWN_AGENT' });
  await expect(say('Hi', 'monitor')).rejects.toMatchObject({
    hint: expect.stringContaining('Delete this file'),
  });
  expect(server.requests).toHaveLength(0);
});
