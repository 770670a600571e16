import { join } from 'node:path';
import { formatCount } from '../../../src/web/format.ts';
import { MODEL } from '../../differential/adk-peer.ts';
import type { Bench, Files, Job } from '../bench.ts';
import { source } from '../fixtures/generate.ts';
import { folderOf } from './install.ts';
import { type Choices, PARAMETERS, type Peer } from './peer.ts';

const within = folderOf('promptfoo');
const BIN = join(within, 'node_modules', '.bin', 'promptfoo');
const QUIET = [
  'TELEMETRY',
  'UPDATE',
  'SHARING',
  'DEBUG_LOG',
  'ERROR_LOG',
  'REF_PARSER',
  'ADAPTIVE_SCHEDULER',
];
const env = Object.fromEntries(QUIET.map((feature) => [`PROMPTFOO_DISABLE_${feature}`, '1']));

const PROVIDER = `import { slug } from './logic.ts';
export default class {
  id = () => 'slug';
  callApi = async (text) => ({ output: slug(text) });
}`;

function evaluate(bench: Bench, provider: unknown, tests: object[], flags: string[], files: Files = {}): Job {
  const config = { prompts: ['{{text}}'], providers: [provider], tests };
  const project = bench.project({ 'promptfooconfig.json': config, ...files }, { within, env });
  const args = [BIN, 'eval', '--no-table', '--no-progress-bar', '--no-write', ...flags];
  return () => project.run(args, new RegExp(` ${formatCount(tests.length)} passed \\(100%\\)`));
}

function choose(bench: Bench, { tools, queries, server, concurrency }: Choices, ...flags: string[]): Job {
  const functionDeclarations = tools.map((tool) => ({ ...tool, parameters: PARAMETERS }));
  const config = {
    apiBaseUrl: server.url,
    apiKey: server.env.GOOGLE_API_KEY,
    tools: [{ functionDeclarations }],
  };
  const tests = queries.map(({ text, tool }) => ({
    vars: { text },
    assert: [{ type: 'contains', value: `"name":"${tool}"` }],
  }));
  return evaluate(bench, { id: `google:${MODEL}`, config }, tests, ['-j', String(concurrency), ...flags]);
}

export const promptfoo: Peer = {
  help(bench) {
    const project = bench.project({}, { within, env });
    return () => project.run([BIN, '--help'], /Usage: promptfoo/);
  },
  functions(bench, cases) {
    const tests = cases.map(({ input, expect }) => ({
      vars: input,
      assert: [{ type: 'equals', value: expect }],
    }));
    const files = { 'logic.ts': source('slug'), 'provider.mjs': PROVIDER };
    return evaluate(bench, 'file://provider.mjs', tests, ['-j', '32', '--no-cache'], files);
  },
  choices: (bench, work) => choose(bench, work, '--no-cache'),
  cachedChoices: choose,
};
