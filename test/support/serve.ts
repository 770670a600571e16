import type { Files } from './project.ts';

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
