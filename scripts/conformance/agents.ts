import { join } from 'node:path';
import { parse } from 'smol-toml';
import { assembleAgent } from '../../src/agents/assemble.ts';
import { readAgentDefinition } from '../../src/agents/definition.ts';
import { MemberAgentLoader } from '../../src/agents/members/config.ts';
import { messageOf } from '../../src/core/errors.ts';
import { readText } from '../../src/core/files.ts';
import { walkFiles } from '../../src/core/walk.ts';
import { openModels } from '../../src/models/open.ts';
import { type ModelServer, startModelServer } from '../../test/support/model-server/index.ts';

interface Written {
  name: string;
  type: string;
  model: string;
  temperature?: number;
  max_tokens?: number;
  instructions?: { text: string };
  system_instruction?: { text: string };
}

/** What the provider receives is compared with what the file says, read with none of edd's code. */
async function faultsOf(file: string, root: string, server: ModelServer): Promise<string[]> {
  const written = parse(readText(file)).agent as unknown as Written;
  const project = { root, config: {}, env: { shell: server.env, file: {} } };
  const models = openModels(project, { purpose: 'work' }).get;
  const agent = await assembleAgent(readAgentDefinition(file), { models });
  await agent.respond({
    history: [],
    message: 'Hello',
    state: {},
    record() {},
    signal: new AbortController().signal,
  });
  const sent = server.requests.at(-1);
  const pairs = {
    name: [new MemberAgentLoader().loadFromToml(file).name, written.name],
    model: [sent?.model, written.model.split(':').at(-1)],
    instructions: [sent?.system, (written.instructions ?? written.system_instruction)?.text.trim()],
    // Where it cannot be sent, it must be reported.
    temperature: agent.warnings.some((warning) => warning.startsWith('temperature is not sent'))
      ? [sent?.provider, 'anthropic']
      : [sent?.temperature, written.temperature],
    max_tokens: [sent?.maxTokens, written.max_tokens ?? 2048],
    type: [sent?.providerTools[0] ?? 'plain', written.type],
  };
  return Object.entries(pairs).flatMap(([key, [actual, expected]]) =>
    actual === expected ? [] : `${key} is ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`,
  );
}

/** Loads each member agent file of the corpus, and has it answer a message on the local model server. */
export default async (corpusFolder: string): Promise<{ checked: number; failures: string[] }> => {
  const folder = join(corpusFolder, 'agents');
  const files = walkFiles(folder).filter((name) => name.endsWith('.toml'));
  const server = await startModelServer();
  const failures: string[] = [];
  for (const name of files) {
    const faults = await faultsOf(join(folder, name), folder, server).catch((error) => [messageOf(error)]);
    failures.push(...faults.map((fault) => `${name}: ${fault}`));
  }
  await server.close();
  return { checked: files.length, failures };
};
