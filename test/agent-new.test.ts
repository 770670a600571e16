import { expect, test } from 'vitest';
import { TOKEN } from './support/api-client.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { tempProject } from './support/project.ts';
import { startServer } from './support/serve.ts';

/** The model asks about a vague wish, and otherwise makes the user's words the instructions. */
async function project() {
  const server = await modelServer({
    respond: ({ text, responseSchema, system }) => {
      if (!responseSchema) return { text: system };
      const instructions = JSON.parse(/<message>(.*)<\/message>/s.exec(text)?.[1] ?? '');
      if (instructions === 'Something') return { json: { reply: 'What for?\u001b[2J', definition: null } };
      const tools = { skills: [], trigger: null, publish: null, sql: null };
      const definition = { name: 'greeter', description: 'Greets.', type: 'plain', instructions, ...tools };
      return { json: { reply: 'Here it is.', definition } };
    },
  });
  return tempProject({ 'edd.config.json': {} }, server.env);
}

test('a question writes nothing even with --yes, and its draft goes on to a file', async () => {
  const { edd, exists, read } = await project();
  const asked = await edd('agent', 'new', '--from', 'Something', '--yes');
  expect(asked.code).toBe(3);
  expect(asked.stdout).toContain('What for?');
  expect(asked.stdout).not.toContain('\u001b');
  const draft = /--change (\S+)/.exec(asked.stderr)?.[1] as string;

  const shown = await edd('agent', 'new', '--change', draft, '--from', 'Say hello.');
  expect(shown).toMatchObject({ code: 0, stdout: expect.stringContaining('What greeter may do:') });
  expect(exists('agents')).toBe(false);

  const written = await edd('agent', 'new', '--change', draft, '--yes');
  expect(written).toMatchObject({ code: 0, stdout: expect.stringContaining('edd serve') });
  expect(read('agents/greeter.toml')).toContain('Say hello.');
});

test('deploys to the running server, and redeploys a change', async () => {
  const made = await project();
  const server = await startServer(made);
  const edd = async (...args: string[]) =>
    (await made.start(['agent', 'new', '--yes', '--json', ...args], { EDD_TOKEN: TOKEN }).done).json();

  expect(await edd('--from', 'Say hello.')).toMatchObject({
    id: 'greeter',
    written: true,
    status: 'running',
  });
  expect(await server.ask('greeter', 'a', 'Hi')).toEqual({ value: expect.stringContaining('Say hello.') });
  await edd('--change', 'greeter', '--from', 'Say goodbye.');
  expect(await server.ask('greeter', 'b', 'Hi')).toEqual({ value: expect.stringContaining('Say goodbye.') });
});
