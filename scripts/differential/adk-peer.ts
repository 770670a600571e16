// Runs the real ADK and edd on the agent in desk/, in a throwaway folder, against the local model server.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { readText, writeAtomic } from '../../src/core/files.ts';
import { packagePath } from '../../src/core/package.ts';
import type { RunReport } from '../../src/evals/results.ts';
import { type Respond, startModelServer } from '../../test/support/model-server/index.ts';
import type { Call } from '../../test/support/model-server/types.ts';

export const MODEL = 'gemini-3.8-flash';

export interface AdkCaseResult {
  eval_id: string;
  /** 1 is passed. */
  final_eval_status: number;
  overall_eval_metric_results: { metric_name: string; score: number | null; eval_status: number }[];
}

export interface Timed<T> {
  result: T;
  seconds: number;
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

/** `python` is one that has google-adk[eval]. */
export async function withPeers<T>(
  python: string,
  respond: Respond,
  work: (peers: Peers) => Promise<T>,
): Promise<T> {
  const root = mkdtempSync(join(tmpdir(), 'edd-adk-'));
  const agent = join(root, 'agents', 'desk');
  const [evalset, config] = ['desk.evalset.json', 'test_config.json'];
  cpSync(packagePath('scripts', 'differential', 'desk'), agent, { recursive: true });
  const server = await startModelServer({ respond, record: false });
  // ADK sends telemetry only after consent, which a fresh home folder does not hold.
  const env = { PATH: process.env.PATH, HOME: root, USERPROFILE: root, ...server.env };
  const children: ChildProcess[] = [];
  const adk = [python, '-m', 'google.adk.cli'];

  async function run([command = '', ...args]: string[]): Promise<Timed<string>> {
    const started = performance.now();
    const child = spawn(command, args, { cwd: root, env, stdio: ['ignore', 'pipe', 'pipe'] });
    const [stdout, stderr] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    if (!stdout || (child.exitCode ?? 2) > 1)
      throw new Error(`${args.join(' ')} failed:\n${stderr}${stdout.slice(0, 3000)}`);
    return { result: stdout, seconds: (performance.now() - started) / 1000 };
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
      const { seconds } = await run([...adk, 'eval', agent, evalset, '--config_file_path', config]);
      const saved = readdirSync(history).map((file) => JSON.parse(readText(join(history, file))));
      return { seconds, result: saved.flatMap((file) => file.eval_case_results) };
    },
    async eddEval(...flags) {
      const edd = [
        process.execPath,
        packagePath('dist', 'edd.js'),
        'eval',
        evalset,
        '--config_file_path',
        config,
      ];
      const { seconds, result } = await run([...edd, '--model', MODEL, '--no-cache', '--json', ...flags]);
      return { seconds, result: JSON.parse(result) };
    },
    serveAgent() {
      const args = [
        ...adk.slice(1),
        'api_server',
        '--port',
        '0',
        '--no-reload',
        '--no_use_local_storage',
        'agents',
      ];
      const child = spawn(python, args, { cwd: root, env, stdio: ['ignore', 'ignore', 'pipe'] });
      children.push(child);
      return new Promise((resolve, reject) => {
        let log = '';
        const listen = (chunk: Buffer): void => {
          log += chunk;
          const address = /running on (http:\S+) /.exec(log)?.[1];
          if (!address) return;
          child.stderr.off('data', listen).resume();
          resolve(address);
        };
        child.stderr.on('data', listen);
        child.on('close', () => reject(new Error(`adk api_server stopped:\n${log}`)));
      });
    },
  };

  try {
    return await work(peers);
  } finally {
    for (const child of children) child.kill();
    await server.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}
