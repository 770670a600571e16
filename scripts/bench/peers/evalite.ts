import { join } from 'node:path';
import { MODEL } from '../../differential/adk-peer.ts';
import type { Bench, Files, Job } from '../bench.ts';
import { source } from '../fixtures/generate.ts';
import { folderOf } from './install.ts';
import { type Choices, PARAMETERS, type Peer } from './peer.ts';

interface Workload {
  data: { input: string; expected: string }[];
  /** task.ts, which exports `task`, and what it imports. */
  files: Files;
  concurrency: number;
  cache?: boolean;
}

/** Cases in each `evalite()` call, whose time grows with the square of their number. */
const BLOCK = 250;

const EVAL_FILE = `import { readFileSync } from 'node:fs';
import { evalite } from 'evalite';
import { task } from './task.ts';
const data = JSON.parse(readFileSync('data.json', 'utf8'));
const scorers = [{ name: 'equal', scorer: ({ output, expected }) => Number(output === expected) }];
for (let at = 0; at < data.length; at += ${BLOCK})
  evalite('from ' + at, { data: data.slice(at, at + ${BLOCK}), task, scorers });`;

// Only SQLite keeps the cache from one run to the next. Memory is the faster store.
const configFile = ({ concurrency, cache = false }: Workload): string => `
import { ${cache ? 'createSqliteStorage' : 'createInMemoryStorage'} as open } from 'evalite/${cache ? 'sqlite' : 'in-memory'}-storage';
export default { storage: () => open('evalite.db'), cache: ${cache}, maxConcurrency: ${concurrency}, hideTable: true };`;

const chooser = ({ tools, server }: Choices, cache: boolean): string => `
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { generateText, jsonSchema } from 'ai';
${cache ? "import { wrapAISDKModel as wrap } from 'evalite/ai-sdk';" : 'const wrap = (model) => model;'}
const google = createGoogleGenerativeAI({ baseURL: '${server.url}/v1beta', apiKey: '${server.env.GOOGLE_API_KEY}' });
const model = wrap(google('${MODEL}'), { tracing: false });
const inputSchema = jsonSchema(${JSON.stringify(PARAMETERS)});
const tools = Object.fromEntries(${JSON.stringify(tools)}.map(({ name, description }) => [name, { description, inputSchema }]));
export const task = async (prompt) => (await generateText({ model, tools, prompt })).toolCalls[0]?.toolName;`;

export function evalite(name: 'evalite' | 'evalite-beta'): Peer {
  const within = folderOf(name);
  const bin = join(within, 'node_modules', '.bin', 'evalite');

  function evaluate(bench: Bench, work: Workload): Job {
    const files = {
      ...work.files,
      'data.json': work.data,
      'cases.eval.ts': EVAL_FILE,
      'evalite.config.mjs': configFile(work),
      // Or vitest would look for one in the folders above.
      'vitest.config.mjs': 'export default {};',
    };
    const project = bench.project(files, { within });
    const proof = new RegExp(`Threshold +100% \\(passed\\)[^]*Evals +${work.data.length}\n`);
    return () => project.run([bin, '--threshold', '100'], proof);
  }

  function choose(bench: Bench, work: Choices, cache: boolean): Job {
    const data = work.queries.map(({ text, tool }) => ({ input: text, expected: tool }));
    const files = { 'task.ts': chooser(work, cache) };
    return evaluate(bench, { data, files, concurrency: work.concurrency, cache });
  }

  return {
    help(bench) {
      const project = bench.project({}, { within });
      return () => project.run([bin, '--help'], /USAGE/);
    },
    functions(bench, cases) {
      const data = cases.map(({ input, expect }) => ({ input: input.text, expected: expect }));
      const files = { 'logic.ts': source('slug'), 'task.ts': "export { slug as task } from './logic.ts';" };
      return evaluate(bench, { data, files, concurrency: 1000 });
    },
    choices: (bench, work) => choose(bench, work, false),
    cachedChoices: name === 'evalite-beta' ? (bench, work) => choose(bench, work, true) : undefined,
  };
}
