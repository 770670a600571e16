import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { type Resources, watchTree } from './process-tree.ts';

export interface Cost extends Resources {
  seconds: number;
}

export interface Finished extends Cost {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Running {
  write(input: string): void;
  /** Waits until what it printed since the last wait matches. */
  until(pattern: RegExp): Promise<RegExpExecArray>;
  /** Ends its input, sends the signal if there is one, and waits for its exit. */
  finish(signal?: NodeJS.Signals): Promise<Finished>;
}

export function failure(what: string, { stdout, stderr }: Pick<Finished, 'stdout' | 'stderr'>): Error {
  return new Error(`${what}. Its output ended:\n${stdout.slice(-2000)}${stderr.slice(-2000)}`);
}

/** A run counts only if it exits with 0 and its output shows that the work was done. */
export function proven(run: Finished, proof: RegExp): Finished {
  if (run.code === 0 && proof.test(stripVTControlCharacters(run.stdout + run.stderr))) return run;
  throw failure(`A command had to exit with 0 and print ${proof}, and exited with ${run.code}`, run);
}

/** Starts a command with `env` as its whole environment, and measures its process tree. */
export function startCommand(
  [program = '', ...args]: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): Running {
  const started = performance.now();
  const child = spawn(program, args, { cwd, env });
  const resources = watchTree(child.pid ?? 0);
  const output = { stdout: '', stderr: '' };
  const progress = new EventEmitter();
  let unread = '';
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (chunk: string) => {
      output[stream] += chunk;
      unread += chunk;
      progress.emit('change');
    });
  }
  let isOver = false;
  const finished = once(child, 'close').then(([code]): Finished => {
    isOver = true;
    progress.emit('change');
    return { seconds: (performance.now() - started) / 1000, ...resources(), code, ...output };
  });

  return {
    write: (input) => void child.stdin.write(input),
    async until(pattern) {
      for (;;) {
        const match = pattern.exec(unread);
        if (match) {
          unread = unread.slice(match.index + match[0].length);
          return match;
        }
        if (isOver) throw failure(`${args.join(' ')} stopped before it printed ${pattern}`, output);
        await once(progress, 'change');
      }
    },
    finish(signal) {
      child.stdin.end();
      if (signal) child.kill(signal);
      return finished;
    },
  };
}
