// Runs the real ADK and edd on the agent in desk/, in a throwaway folder, against the local model server.
import { cpSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readText, writeAtomic } from '../../src/core/files.ts';
import { packagePath } from '../../src/core/package.ts';
import type { RunReport } from '../../src/evals/results.ts';
import { type Respond, startModelServer } from '../../test/support/model-server/index.ts';
import type { Call } from '../../test/support/model-server/types.ts';
import { type Cost, type Finished, failure, type Running, startCommand } from '../bench/command.ts';

export const MODEL = 'gemini-3.8-flash';

export interface AdkCaseResult {
  eval_id: string;
  /** 1 is passed. */
  final_eval_status: number;
  overall_eval_metric_results: { metric_name: string; score: number | null; eval_status: number }[];
}

export interface Timed<T> {
  result: T;
  cost: Cost;
}

export interface Peers {
  root: string;
  /** Writes the evalset and its config, which the next runs use. */
  write(cases: object[], criteria: object): void;
  adkEval(): Promise<Timed<AdkCaseResult[]>>;
  eddEval(...flags: string[]): Promise<Timed<RunReport>>;
  /** Starts `adk api_server`, and gives its address. */
  serveAgent(): Promise<string>;
}

/** One turn of a case, in ADK's evalset format. */
export function invocation(prompt: string, reference: string, calls: Call[] = []): object {
  return {
    user_content: { role: 'user', parts: [{ text: prompt }] },
    final_response: { role: 'model', parts: [{ text: reference }] },
    intermediate_data: { tool_uses: calls },
  };
}

/** `python` is one that has google-adk[eval], and `node` runs edd. */
export async function withPeers<T>(
  python: string,
  respond: Respond,
  work: (peers: Peers) => Promise<T>,
  node = process.execPath,
): Promise<T> {
  const root = mkdtempSync(join(tmpdir(), 'edd-adk-'));
  const agent = join(root, 'agents', 'desk');
  const [evalset, config] = ['desk.evalset.json', 'test_config.json'];
  cpSync(packagePath('scripts', 'differential', 'desk'), agent, { recursive: true });
  const server = await startModelServer({ respond, record: false });
  // ADK sends telemetry only after consent, which a fresh home folder does not hold.
  const env = { PATH: process.env.PATH, HOME: root, USERPROFILE: root, ...server.env };
  const servers: Running[] = [];
  const adk = [python, '-m', 'google.adk.cli'];

  /** Failed cases are results too, so only an exit code above 1 is an error. */
  async function run(command: string[]): Promise<Finished> {
    const finished = await startCommand(command, root, env).finish();
    if (!finished.stdout || (finished.code ?? 2) > 1) throw failure(`${command.join(' ')} failed`, finished);
    return finished;
  }

  const peers: Peers = {
    root,
    write(cases, criteria) {
      writeAtomic(join(root, evalset), JSON.stringify({ eval_set_id: 'desk', eval_cases: cases }));
      writeAtomic(join(root, config), JSON.stringify({ criteria }));
    },
    async adkEval() {
      const history = join(agent, '.adk', 'eval_history');
      rmSync(history, { recursive: true, force: true });
      const cost = await run([...adk, 'eval', agent, evalset, '--config_file_path', config]);
      const saved = readdirSync(history).map((file) => JSON.parse(readText(join(history, file))));
      return { cost, result: saved.flatMap((file) => file.eval_case_results) };
    },
    async eddEval(...flags) {
      const edd = [node, packagePath('dist', 'edd.js'), 'eval', evalset, '--config_file_path', config];
      const cost = await run([...edd, '--model', MODEL, '--no-cache', '--json', ...flags]);
      return { cost, result: JSON.parse(cost.stdout) };
    },
    async serveAgent() {
      const flags = ['--port', '0', '--no-reload', '--no_use_local_storage'];
      const agents = startCommand([...adk, 'api_server', ...flags, 'agents'], root, env);
      servers.push(agents);
      const [, address = ''] = await agents.until(/running on (http:\S+) /);
      return address;
    },
  };

  try {
    return await work(peers);
  } finally {
    for (const each of servers) await each.finish('SIGTERM');
    await server.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}
