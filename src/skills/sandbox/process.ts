import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import type { Readable } from 'node:stream';
import { limitTo } from '../../core/concurrency.ts';
import type { Env } from '../../core/project.ts';

/** A program, ready to be started any number of times. */
export interface Launch {
  argv: readonly string[];
  cwd: string;
  env: Env;
}

export interface Limits {
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface ProcessResult {
  /** Null when it was killed. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
  /** Why it did not reach its own end, in words for a person or a model. */
  stopped?: string;
}

const MAX_OUTPUT_MIB = 16;
/** More at once would only slow each one down, into a timeout that it did not earn. */
const MAX_RUNNING = Math.max(4, availableParallelism());
/** How long the last output may take to arrive, should a process that left its group hold the pipes open. */
const DRAIN_MS = 1000;

const running = new Set<ChildProcess>();

export function killTree(child: ChildProcess): void {
  if (!running.delete(child) || child.pid === undefined) return;
  try {
    process.kill(-child.pid, 'SIGKILL');
  } catch {
    // The group is gone already, or this is Windows, which has none.
    child.kill('SIGKILL');
  }
}

process.on('exit', () => running.forEach(killTree));

/** Starts a program in a process group of its own, which dies with it and with edd. */
export function startTree(
  { argv: [file = '', ...args], cwd, env }: Launch,
  stdio: StdioOptions,
): ChildProcess {
  const child = spawn(file, args, { cwd, env, stdio, detached: process.platform !== 'win32' });
  running.add(child);
  return child.on('exit', () => killTree(child)).on('error', () => running.delete(child));
}

/** Runs `work` once few enough others are running. */
export const inTurn = limitTo(MAX_RUNNING);

/** Runs a program to its end, or to a limit. Rejects when it cannot be started, or `signal` aborts. */
export function runBounded(launch: Launch, { timeoutMs, signal }: Limits): Promise<ProcessResult> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const child = startTree(launch, ['ignore', 'pipe', 'pipe']);
    let stopped: string | undefined;
    let room = MAX_OUTPUT_MIB * 2 ** 20;

    function stop(reason: string): void {
      stopped ??= reason;
      killTree(child);
    }
    function capture(stream: Readable | null): () => string {
      const chunks: Buffer[] = [];
      stream?.on('data', (chunk: Buffer) => {
        if (room > 0) chunks.push(chunk.subarray(0, room));
        room -= chunk.length;
        if (room < 0) stop(`It printed over ${MAX_OUTPUT_MIB} MiB.`);
      });
      return () => Buffer.concat(chunks).toString();
    }

    const [stdout, stderr] = [capture(child.stdout), capture(child.stderr)];
    const abort = (): void => killTree(child);
    const expire = (): void => stop(`It did not finish in ${timeoutMs / 1000} s.`);
    let timer = setTimeout(expire, Math.min(timeoutMs, 2 ** 31 - 1));
    signal?.addEventListener('abort', abort);
    child.on('error', reject);
    child.on('exit', () => {
      clearTimeout(timer);
      timer = setTimeout(() => [child.stdout?.destroy(), child.stderr?.destroy()], DRAIN_MS);
    });
    child.on('close', (exitCode, killedBy) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      if (killedBy) stopped ??= `It was killed by ${killedBy}.`;
      if (signal?.aborted) reject(signal.reason);
      else resolve({ exitCode, stdout: stdout(), stderr: stderr(), stopped });
    });
  });
}
