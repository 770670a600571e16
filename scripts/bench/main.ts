// npm run bench [-- suite ...] [--peers] [--python PATH] [--runs N] [--size SHARE]
// Prints Markdown. Exits with 1 if a suite could not be run; a missed target is only reported.
import { execFileSync, spawnSync } from 'node:child_process';
import { availableParallelism, cpus, release, totalmem, type } from 'node:os';
import { parseArgs } from 'node:util';
import * as z from 'zod';
import { messageOf } from '../../src/core/errors.ts';
import { VERSION } from '../../src/core/package.ts';
import { plural } from '../../src/core/text.ts';
import { build } from '../build/bundle.ts';
import { runSuite, type Settings, type Suite } from './bench.ts';
import { dashboard } from './dashboard.ts';
import { installEdd, installPeers, PEER_NODE, peerVersions } from './peers/install.ts';
import { adk } from './suites/adk.ts';
import { catalogue } from './suites/catalogue.ts';
import { choices, rateLimit } from './suites/choices.ts';
import { commands } from './suites/commands.ts';
import { loop, watch } from './suites/editing.ts';
import { functions, help } from './suites/functions.ts';
import { mutate } from './suites/mutate.ts';
import { scale } from './suites/scale.ts';
import { mqtt, serve } from './suites/server.ts';
import { size } from './suites/size.ts';
import { formatHeader, formatRow } from './table.ts';

const SUITES: Record<string, Suite> = {
  help,
  functions,
  choices,
  adk,
  size,
  catalogue,
  loop,
  watch,
  mutate,
  'rate-limit': rateLimit,
  commands,
  serve,
  mqtt,
  dashboard,
  scale,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peers: { type: 'boolean', default: false },
    python: { type: 'string' },
    runs: { type: 'string', default: '3' },
    size: { type: 'string', default: '1' },
  },
});
const settings: Settings = {
  ...values,
  runs: z.int().positive().parse(Number(values.runs)),
  size: z.number().positive().parse(Number(values.size)),
  node: values.peers ? PEER_NODE : process.execPath,
};

/** These take minutes, or need mosquitto or Chromium. `size` needs the registry. */
const BY_NAME_ONLY = ['mqtt', 'dashboard', 'scale', ...(settings.peers ? [] : ['size'])];
const isDefault = (name: string): boolean => !BY_NAME_ONLY.includes(name);
const names = positionals.length > 0 ? positionals : Object.keys(SUITES).filter(isDefault);
const suites = names.map((name): Suite => {
  const suite = SUITES[name];
  if (!suite) throw new Error(`There is no suite "${name}". Choose from: ${Object.keys(SUITES).join(', ')}.`);
  return suite;
});

function describeSetting(): string {
  const { node, peers, python, runs, size } = settings;
  const ask = (program: string, ...args: string[]): string =>
    execFileSync(program, args, { encoding: 'utf8' }).trim();
  const versions = [
    `Node ${ask(node, '--version')}`,
    `edd ${VERSION}`,
    ...(peers ? peerVersions() : []),
    ...(python ? [ask(python, '-c', "import google.adk as adk; print('google-adk', adk.__version__)")] : []),
  ];
  return [
    `${plural(availableParallelism(), 'core')} of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${type()} ${release()}.`,
    `${versions.join(', ')}.`,
    `Wall time / peak memory / CPU time of the whole process tree, median of ${runs}. Models are scripted and local.`,
    ...(size === 1 ? [] : [`Workloads are ${size} of the size that the targets are for.`]),
  ].join('\n');
}

async function printResults(): Promise<void> {
  const withPeers = settings.peers || settings.python !== undefined;
  console.log(`${describeSetting()}\n\n${formatHeader(withPeers)}`);
  for (const [index, suite] of suites.entries()) {
    try {
      for await (const row of runSuite(suite, settings)) console.log(formatRow(row, withPeers));
    } catch (error) {
      console.error(`The suite ${names[index]} failed. ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
}

/** promptfoo calls its makers even with telemetry off, so peers run where there is only loopback. */
function rerunWithoutNetwork(): void {
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const { status, error } = spawnSync(
    'unshare',
    ['-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...self],
    {
      stdio: 'inherit',
      env: { ...process.env, EDD_BENCH_ISOLATED: '1' },
    },
  );
  if (error) throw new Error('--peers needs Linux, with unshare and ip.', { cause: error });
  process.exitCode = status ?? 1;
}

if (process.env.EDD_BENCH_ISOLATED) await printResults();
else {
  await build();
  if (names.includes('size')) installEdd();
  if (settings.peers) {
    installPeers();
    rerunWithoutNetwork();
  } else await printResults();
}
