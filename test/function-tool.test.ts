import { GoogleGenAI } from '@google/genai';
import { expect, test } from 'vitest';
import { requireLazily } from '../src/core/package.ts';
import { API_KEY, type Respond } from './support/model-server/index.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, tempProject } from './support/project.ts';

// The built package, loaded by Node itself as a user's is.
const { SkillsState }: typeof import('../src/index.ts') = requireLazily('edd-agent-tools');
const ASK = { model: 'gemini-2.5-flash', contents: 'Shout hi' };

async function setUp(respond: Respond, vertexai = false) {
  const { root } = tempProject({
    ...functionSkill('shout-it', 'return params.text.toUpperCase();'),
    ...functionSkill('count', 'return String(params.text.length);'),
  });
  const tools = await Promise.all(new SkillsState(root).list().map((skill) => skill.toFunctionTool()));
  const server = await modelServer({ respond });
  const { models } = new GoogleGenAI({ apiKey: API_KEY, vertexai, httpOptions: { baseUrl: server.url } });
  return { tools, server, models };
}

test.each([false, true])('a tool is a function declaration (Vertex AI: %s)', async (vertexai) => {
  const { tools, server, models } = await setUp(
    () => ({ calls: [{ name: 'shout-it', args: { text: 'hi' } }] }),
    vertexai,
  );
  const reply = await models.generateContent({
    ...ASK,
    config: { tools: [{ functionDeclarations: tools }] },
  });
  expect(await tools[1].execute(reply.functionCalls?.[0].args)).toBe('HI');
  const declared = tools.map(({ name, description, parametersJsonSchema }) => ({
    name,
    description,
    parametersJsonSchema,
  }));
  expect(server.requests[0].body.tools).toEqual([{ functionDeclarations: declared }]);
});

test('automatic function calling runs each call once, and tells the model of its mistakes', async () => {
  const calls = [
    { name: 'count', args: {} },
    { name: 'shout-it', args: { text: 'hi' } },
  ];
  const { tools, server, models } = await setUp(({ index }) => (index === 0 ? { calls } : 'Done.'));
  expect((await models.generateContent({ ...ASK, config: { tools } })).text).toBe('Done.');
  expect(server.requests[1].toolResults).toEqual([
    { name: 'count', text: 'Invalid input: text: is required', ok: false },
    { name: 'shout-it', text: 'HI', ok: true },
  ]);
});
