// What a suite is given: throwaway projects, model servers, and a way to time contenders.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { writeAtomic } from '../../src/core/files.ts';
import { packagePath } from '../../src/core/package.ts';
import { formatCount } from '../../src/web/format.ts';
import {
  type ModelServer,
  type ModelServerOptions,
  startModelServer,
} from '../../test/support/model-server/index.ts';
import { type Cost, type Finished, proven, type Running, startCommand } from './command.ts';
import type { Row } from './table.ts';

export const EDD = packagePath('dist', 'edd.js');
export const UNCAPPED = '--max-cost 1000 --max-requests 1000000';

/** Contents by relative path. Anything but text is written as JSON. */
export type Files = Record<string, unknown>;

export interface Project {
  root: string;
  write(files: Files): void;
  remove(path: string): void;
  /** Starts Node with these arguments. */
  start(args: string[]): Running;
  /** Runs Node. The output must match `proof`. */
  run(args: string[], proof: RegExp): Promise<Finished>;
  /** Runs a command line such as `eval --kind unit`. */
  edd(command: string, proof: RegExp): Promise<Finished>;
}

/** One run of one tool. It rejects unless all the work was done. */
export type Job = () => Promise<Cost>;

export interface Settings {
  runs: number;
  /** What share of each workload to run. */
  size: number;
  peers: boolean;
  /** A Python that has google-adk[eval]. */
  python?: string;
  /** The Node that runs every measured command. */
  node: string;
}

export interface Bench extends Settings {
  /** A workload's size, under `--size`. */
  sized(count: number): number;
  /** Its commands get `env`, and can import what is installed in `within`. */
  project(files: Files, options?: { env?: NodeJS.ProcessEnv; within?: string }): Project;
  server(options: ModelServerOptions): Promise<ModelServer>;
  /** Runs the jobs in turn, `runs` times over, and gives each one's medians. */
  race(jobs: Record<string, Job>): Promise<Record<string, Cost>>;
}

export type Suite = (bench: Bench) => AsyncIterable<Row> | Promise<Row[]>;

/** A first run that is shorter than this only fills the compile caches. In a longer one they are lost in the noise. */
const WARM_UP_SECONDS = 5;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

function medianCost(costs: Cost[]): Cost {
  const of = (key: keyof Cost): number => median(costs.map((cost) => cost[key]));
  return { seconds: of('seconds'), cpuSeconds: of('cpuSeconds'), peakMib: of('peakMib') };
}

function projectAt(root: string, node: string, variables: NodeJS.ProcessEnv = {}): Project {
  // Nothing is inherited: one variable, such as NODE_EXTRA_CA_CERTS, can double Node's start.
  const env = { PATH: `${dirname(node)}${delimiter}${process.env.PATH}`, HOME: root, ...variables };
  const start: Project['start'] = (args) => startCommand([node, ...args], root, env);
  const run: Project['run'] = async (args, proof) => proven(await start(args).finish(), proof);
  return {
    root,
    start,
    run,
    edd: (command, proof) => run([EDD, ...command.split(' ')], proof),
    remove: (path) => rmSync(join(root, path), { recursive: true, force: true, maxRetries: 5 }),
    write(files) {
      for (const [path, content] of Object.entries(files)) {
        const text = typeof content === 'string' ? content : JSON.stringify(content);
        writeAtomic(join(root, path), text, { durable: false });
      }
    },
  };
}

/** Runs a suite, and then removes its projects and stops its servers. */
export async function* runSuite(suite: Suite, settings: Settings): AsyncIterable<Row> {
  const cleanups: (() => unknown)[] = [];
  const bench: Bench = {
    ...settings,
    sized: (count) => Math.ceil(count * settings.size),
    project(files, { env, within = tmpdir() } = {}) {
      const project = projectAt(mkdtempSync(join(within, 'edd-bench-')), settings.node, env);
      cleanups.push(() => project.remove('.'));
      project.write(files);
      return project;
    },
    async server(options) {
      const server = await startModelServer({ record: false, ...options });
      cleanups.push(server.close);
      return server;
    },
    async race(jobs) {
      const entries = Object.entries(jobs).map(([name, job]) => ({ name, job, costs: [] as Cost[] }));
      for (let run = 0; run < settings.runs; run++) {
        for (const { job, costs } of entries) {
          const cost = await job();
          costs.push(run === 0 && cost.seconds < WARM_UP_SECONDS ? await job() : cost);
        }
      }
      return Object.fromEntries(entries.map(({ name, costs }) => [name, medianCost(costs)]));
    },
  };
  try {
    yield* await suite(bench);
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}

/** Matches edd's summary only when all of this many cases passed. */
export function allPassed(cases: number): RegExp {
  return new RegExp(`Cases +${formatCount(cases)} passed\n`);
}
