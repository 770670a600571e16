import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { packagePath } from '../../src/core/package.ts';

/** `npm test` needs only Node, so the tests that use git are skipped without it. */
export const hasGit = spawnSync('git', ['--version']).status === 0;

/** File contents by relative path. Anything but text or bytes is written as JSON. */
export type Files = Record<string, unknown>;

/** A throwaway project, with a space and CJK in its path, removed when the test ends. */
export function tempProject(files: Files = {}, projectEnv: Record<string, string> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'edd 試験-')));
  const children: ChildProcess[] = [];
  onTestFinished(() => {
    for (const child of children) child.kill('SIGKILL');
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });

  const path = (...parts: string[]) => join(root, ...parts);
  const read = (file: string) => readFileSync(path(file), 'utf8');
  function write(more: Files) {
    for (const [file, content] of Object.entries(more)) {
      mkdirSync(dirname(path(file)), { recursive: true });
      const raw = typeof content === 'string' || content instanceof Uint8Array;
      writeFileSync(path(file), raw ? content : JSON.stringify(content, null, 2));
    }
  }

  /** Starts the built command line. `output` fills as it prints; `done` resolves when it exits. */
  function start(args: string[], env: Record<string, string> = {}) {
    const child = spawn(process.execPath, [packagePath('dist', 'edd.js'), ...args], {
      cwd: root,
      env: { ...process.env, ...projectEnv, ...env },
    });
    children.push(child);
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (chunk) => {
        output[stream] += chunk;
      });
    }
    const done = new Promise<number | null>((resolve) => child.on('close', resolve)).then((code) => ({
      code,
      ...output,
      text: output.stdout + output.stderr,
      json: () => JSON.parse(output.stdout),
    }));
    return { child, output, done };
  }

  function edd(...args: string[]) {
    const { child, done } = start(args);
    child.stdin.end();
    return done;
  }

  write(files);
  return {
    root,
    path,
    read,
    readJson: (file: string) => JSON.parse(read(file)),
    exists: (file: string) => existsSync(path(file)),
    write,
    start,
    edd,
  };
}

/** A hand-written function skill that takes `text`. `body` is the body of its `processMessage`. */
export function functionSkill(name: string, body: string, metadata: object = {}): Files {
  const described = { name, description: `Does the job called ${name}.`, sideEffects: false, ...metadata };
  return {
    [`skills/${name}/scripts/index.ts`]: `import { z } from 'zod';
export const SKILL_METADATA = ${JSON.stringify(described)};
export const Input = z.object({ text: z.string() });
export async function processMessage(params: z.infer<typeof Input>, context: any) {
  ${body}
}
`,
  };
}

export function instructionSkill(name: string, description: string, body = 'Follow these steps.'): Files {
  return {
    [`skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n\n${body}\n`,
  };
}
