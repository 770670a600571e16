// A real `edd serve` and the local model server, each in its own process, for the benchmarks to load.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeAtomic } from '../../src/core/files.ts';
import { packagePath } from '../../src/core/package.ts';
import { apiClient, TOKEN } from '../../test/support/api-client.ts';

export interface Rig {
  root: string;
  /** Starts a program in the project, and gives the first group of `ready` in its output. */
  launch(argv: string[], ready: RegExp, env?: object): Promise<{ found: string; child: ChildProcess }>;
  /** Starts the instant model, and gives the variables that point at it. */
  model(): Promise<object>;
  serve(env?: object): Promise<ReturnType<typeof apiClient> & { child: ChildProcess }>;
}

/** Resident MiB and CPU seconds so far. */
export function resourcesOf({ pid }: ChildProcess): { mib: number; cpuS: number } {
  const [rss, time = ''] = execFileSync('ps', ['-o', 'rss=,time=', '-p', String(pid)])
    .toString()
    .trim()
    .split(/\s+/);
  return {
    mib: Math.round(Number(rss) / 1024),
    cpuS: time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0),
  };
}

export async function withRig<T>(files: Record<string, unknown>, work: (rig: Rig) => Promise<T>): Promise<T> {
  const root = mkdtempSync(join(tmpdir(), 'edd-bench-'));
  for (const [file, content] of Object.entries(files))
    writeAtomic(join(root, file), typeof content === 'string' ? content : JSON.stringify(content));
  const running = new Set<ChildProcess>();

  const launch: Rig['launch'] = ([command = '', ...args], ready, env) =>
    new Promise((resolve, reject) => {
      const child = spawn(command, args, { cwd: root, env: { PATH: process.env.PATH, HOME: root, ...env } });
      running.add(child);
      let log: string | undefined = '';
      const listen = (chunk: Buffer): void => {
        if (log === undefined) return;
        log += chunk;
        const found = ready.exec(log)?.[1];
        if (!found) return;
        log = undefined;
        resolve({ found, child });
      };
      child.stdout.on('data', listen);
      child.stderr.on('data', listen);
      child
        .on('error', reject)
        .on('close', () => running.delete(child) && reject(new Error(`${command} stopped:\n${log}`)));
    });

  try {
    return await work({
      root,
      launch,
      async model() {
        const main = packagePath('test', 'support', 'model-server', 'main.ts');
        return JSON.parse(
          (await launch([process.execPath, '--import', import.meta.resolve('tsx'), main], /(\{.*\})\n/))
            .found,
        );
      },
      async serve(env) {
        const argv = [process.execPath, packagePath('dist', 'edd.js'), 'serve', '--port', '0'];
        const { found, child } = await launch(argv, /serving at (\S+)\n/, { ...env, EDD_TOKEN: TOKEN });
        return { ...apiClient(found), child };
      },
    });
  } finally {
    await Promise.all([...running].map((child) => child.kill('SIGKILL') && once(child, 'close')));
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}
