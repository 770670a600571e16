// Steps on one project, in order and once each: most change what the next one finds.
import assert from 'node:assert';
import { pathToFileURL } from 'node:url';
import { packagePath } from '../../src/core/package.ts';
import { plural } from '../../src/core/text.ts';
import { EDD, type Project, UNCAPPED } from './bench.ts';
import { proven } from './command.ts';
import { formatCost, type Row, timedRow } from './table.ts';

/** A command line, what its output must match, and a remark for its row. */
export type Step = [command: string, proof: RegExp, remark?: string];

const LIMIT_SECONDS = 120;

export async function* timeSteps(project: Project, subject: string, steps: Step[]): AsyncIterable<Row> {
  for (const [command, proof, remark] of steps) {
    const work = `${subject}: \`${command}\`${remark ? `, ${remark}` : ''}`;
    const caps = /^(eval|promote)/.test(command) ? ` ${UNCAPPED}` : '';
    const running = project.start([EDD, ...(command + caps).split(' ')]);
    const timer = setTimeout(() => running.finish('SIGKILL'), LIMIT_SECONDS * 1000);
    const run = await running.finish();
    clearTimeout(timer);
    yield run.seconds < LIMIT_SECONDS
      ? timedRow(work, { edd: proven(run, proof) })
      : { work, edd: `unfinished at ${formatCost(run)}`, target: 'an end', met: false };
  }
}

/** Runs a program that has the library as `edd`. */
export async function timeLibrary(project: Project, work: string, code: string, proof: RegExp): Promise<Row> {
  const program = `import * as edd from '${pathToFileURL(packagePath('dist', 'index.js'))}';\n${code}`;
  project.write({ 'program.mjs': program });
  return timedRow(work, { edd: await project.run(['program.mjs'], proof) });
}

/** Starts `edd mcp`, lists its tools, and calls one of them again and again, each time waiting for the answer. */
export async function timeMcp(project: Project, subject: string, tool: string, calls: number): Promise<Row> {
  const started = performance.now();
  const server = project.start([EDD, 'mcp']);
  const send = (message: object): void => server.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let id = 0;
  async function ask(method: string, params: object, proof: string): Promise<void> {
    send({ id: id++, method, params });
    const [reply] = await server.until(/^\{.*\n/m);
    assert(reply.includes(proof), `${method} gave ${reply}`);
  }
  try {
    const clientInfo = { name: 'bench', version: '1' };
    await ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo }, 'serverInfo');
    send({ method: 'notifications/initialized' });
    await ask('tools/list', {}, tool);
    const ready = performance.now();
    for (let call = 0; call < calls; call++)
      await ask('tools/call', { name: tool, arguments: { text: `Call ${call}` } }, `"call-${call}"`);
    const each = (performance.now() - ready) / calls;
    return {
      work: `${subject}: \`mcp\` and ${plural(calls, 'call')}`,
      edd: `${formatCost(await server.finish())}; tools listed at ${Math.round(ready - started)} ms, ${each.toFixed(2)} ms a call`,
    };
  } finally {
    await server.finish('SIGTERM');
  }
}
