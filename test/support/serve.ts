import { apiClient, TOKEN } from './api-client.ts';
import type { Files, tempProject } from './project.ts';

/** An `AgentExecutor` plugin. `body` is that of `execute`, where `request`, `message` and `sleep` are at hand. */
export function executorAgent(name: string, body: string, { init = '', toml = '', tables = '' } = {}): Files {
  return {
    [`agents/${name}.toml`]: `[agent]\nname = "${name}"\n${toml}\n[agent.plugin]\npath = "${name}.ts"\nagent_class = "Agent"\n${tables}`,
    [`agents/${name}.ts`]: `import { setTimeout as sleep } from 'node:timers/promises';
import { AgentExecutor, Complete, EventLog, GeminiClient, InputRequired } from 'edd-agent-tools';
export class Agent extends AgentExecutor {
  async init(session) { ${init} }
  async execute(request) {
    const { message } = request.input;
    ${body}
  }
}
`,
  };
}

export function memberAgent(name: string, { toml = '', tables = '' } = {}): Files {
  return {
    [`agents/${name}.toml`]: `[agent]\nname = "${name}"\ntype = "plain"\ninstructions = "Help."\n${toml}\n${tables}`,
  };
}

/** Starts `edd serve` on a free port, and resolves once its agents listen. It is killed when the test ends. */
export async function startServer(
  project: Pick<ReturnType<typeof tempProject>, 'start'>,
  args: string[] = [],
  env = {},
) {
  const { child, output, done } = project.start(['serve', '--port', '0', ...args], {
    EDD_TOKEN: TOKEN,
    ...env,
  });
  const link = await new Promise<string>((resolve, reject) => {
    child.stdout.on('data', () => resolve(/http\S+/.exec(output.stdout)?.[0] as string));
    void done.then(({ text }) => reject(new Error(`edd serve ended: ${text}`)));
  });
  function stop(signal: NodeJS.Signals = 'SIGTERM') {
    child.kill(signal);
    return done;
  }
  return { ...apiClient(link), child, output, stop };
}

/** The `tables` of an agent that listens through the connector "plant". */
export const trigger = (topic = 'sensors/+') =>
  `[trigger]\nkind = "mqtt"\ntopic = "${topic}"\nconnector = "plant"\n`;
