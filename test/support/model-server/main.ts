// tsx test/support/model-server/main.ts [--port N] [--latency MS] [--rps N] [--respond MODULE]
// Prints its port, then a line of JSON with the variables that point at it. MODULE's default export is `respond`.
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { startModelServer } from './index.ts';

const flag = { type: 'string' } as const;
const { port, latency, rps, respond } = parseArgs({
  options: { port: flag, latency: flag, rps: flag, respond: flag },
}).values;

const server = await startModelServer({
  port: Number(port ?? 0),
  latencyMs: Number(latency ?? 0),
  rateLimit: rps ? { requests: Number(rps), perMs: 1000 } : undefined,
  respond: respond ? (await import(pathToFileURL(respond).href)).default : undefined,
  record: false,
});
console.log(`${new URL(server.url).port}\n${JSON.stringify(server.env)}`);
