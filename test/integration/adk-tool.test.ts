import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { requireLazily } from '../../src/core/package.ts';
import { modelServer } from '../support/model-server/vitest.ts';
import { functionSkill, tempProject } from '../support/project.ts';

// The built package, loaded by Node itself as a user's is.
const { SkillsState }: typeof import('../../src/index.ts') = requireLazily('edd-agent-tools');
const folder = process.env.EDD_TEST_ADK_JS;
if (!folder) console.warn('Skipped: set EDD_TEST_ADK_JS to a folder in which @google/adk is installed.');

test.skipIf(!folder)(
  'a skill is a tool of a real ADK agent, and keeps its state in the session',
  async () => {
    const { FunctionTool, InMemoryRunner, LlmAgent } = createRequire(join(folder ?? '', 'any.js'))(
      '@google/adk',
    );
    const body = `context.state.said = [...(context.state.said ?? []), params.text]; return context.state.said.join('+');`;
    const { root } = tempProject(functionSkill('say-it', body));
    const tool = await new SkillsState(root).get('say-it').toFunctionTool();
    const server = await modelServer({
      respond: ({ text, toolResults }) =>
        toolResults[0] ? undefined : { calls: [{ name: 'say-it', args: { text } }] },
    });
    for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());

    const agent = new LlmAgent({
      name: 'speaker',
      model: 'gemini-2.5-flash',
      tools: [new FunctionTool(tool)],
    });
    const runner = new InMemoryRunner({ agent, appName: 'app' });
    const who = { appName: 'app', userId: 'user', sessionId: 'one' };
    await runner.sessionService.createSession(who);
    let reply = '';
    for (const text of ['a', 'b']) {
      for await (const event of runner.runAsync({ ...who, newMessage: { role: 'user', parts: [{ text }] } }))
        reply = event.content?.parts[0].text ?? event.errorMessage;
    }
    expect(server.stats.rejected).toEqual([]);
    expect(reply).toContain('a+b');
    expect(server.requests[0].tools).toMatchObject([
      { name: 'say-it', parameters: tool.parametersJsonSchema },
    ]);
    expect((await runner.sessionService.getSession(who)).state).toEqual({ said: ['a', 'b'] });
  },
);
