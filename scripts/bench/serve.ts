// Turns a second through `edd serve` on SQLite: with a trivial executor, and beside ADK's API server.
import type { ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import { apiClient } from '../../test/support/api-client.ts';
import { executorAgent, memberAgent } from '../../test/support/serve.ts';
import { MODEL } from '../differential/adk-peer.ts';
import { resourcesOf, withRig } from './served.ts';

export interface Throughput {
  turnsPerSecond: number;
  /** The server's own, to the second. */
  cpuMsPerTurn: number;
  peakMib: number;
}

export interface ServeFigures {
  executor: Throughput;
  /** A member agent, on the instant model. */
  member: Throughput;
  /** The same agent in `adk api_server`, on its SQLite sessions. */
  adk?: Throughput;
}

const SESSIONS = 100;
/** For both sides. With all 100 at once, ADK fails turns with "database is locked". */
const COMPARED_AT_ONCE = 8;

const ADK_AGENT = `from google.adk.agents import Agent

root_agent = Agent(name="helper", model="${MODEL}", instruction="Help.")
`;

/** Each session sends its turns one after another, after one that is not timed. A turn counts only if it was answered. */
async function load(
  server: ChildProcess,
  turns: number,
  send: (session: string) => Promise<unknown>,
  atOnce = SESSIONS,
): Promise<Throughput> {
  async function round(count: number): Promise<void> {
    const waiting = Array.from({ length: SESSIONS }, (_, index) => `s${index}`);
    const client = async (): Promise<void> => {
      for (let session = waiting.pop(); session; session = waiting.pop()) {
        for (let turn = 0; turn < count; turn++) {
          const reply = JSON.stringify(await send(session));
          if (!reply.includes('You said')) throw new Error(`A turn was not answered: ${reply}`);
        }
      }
    };
    await Promise.all(Array.from({ length: atOnce }, client));
  }
  await round(1);
  const before = resourcesOf(server);
  let peakMib = before.mib;
  const sampler = setInterval(() => {
    peakMib = Math.max(peakMib, resourcesOf(server).mib);
  }, 500);
  const start = performance.now();
  await round(turns).finally(() => clearInterval(sampler));
  const seconds = (performance.now() - start) / 1000;
  const after = resourcesOf(server);
  return {
    turnsPerSecond: Math.round((turns * SESSIONS) / seconds),
    cpuMsPerTurn: ((after.cpuS - before.cpuS) * 1000) / (turns * SESSIONS),
    peakMib: Math.max(peakMib, after.mib),
  };
}

function benchAdkServer(python: string, turns: number): Promise<Throughput> {
  return withRig(
    { 'agents/helper/__init__.py': 'from . import agent\n', 'agents/helper/agent.py': ADK_AGENT },
    async (rig) => {
      const sessions = `sqlite:///${join(rig.root, 'sessions.db')}`;
      const argv = [python, '-m', 'google.adk.cli', 'api_server', '--port', '0', '--no-reload'];
      const { found, child } = await rig.launch(
        [...argv, '--session_service_uri', sessions, 'agents'],
        /running on (http:\S+) /,
        await rig.model(),
      );
      const post = (path: string, body: object) =>
        apiClient(found).call('POST', path, body, { 'content-type': 'application/json' });
      for (let index = 0; index < SESSIONS; index++)
        await post(`/apps/helper/users/u/sessions/s${index}`, {});
      const new_message = { role: 'user', parts: [{ text: 'Hello' }] };
      const send = async (session_id: string): Promise<unknown> =>
        (await post('/run_sse', { app_name: 'helper', user_id: 'u', session_id, new_message })).body;
      return load(child, turns, send, COMPARED_AT_ONCE);
    },
  );
}

/** `python` is one that has google-adk. The turns are those of each of the 100 sessions. */
export async function benchServe(
  python?: string,
  { executorTurns = 300, modelTurns = 20 } = {},
): Promise<ServeFigures> {
  const executor = await withRig(executorAgent('a', 'return new Complete(message);'), async (rig) => {
    const { child, ask } = await rig.serve();
    return load(child, executorTurns, (session) => ask('a', session, 'You said: Hello'));
  });
  const member = await withRig(
    memberAgent('a', { toml: `model = "${MODEL}"\ndaily_cost_usd = 1000` }),
    async (rig) => {
      const { child, ask } = await rig.serve(await rig.model());
      return load(child, modelTurns, (session) => ask('a', session, 'Hello'), COMPARED_AT_ONCE);
    },
  );
  return { executor, member, adk: python ? await benchAdkServer(python, modelTurns) : undefined };
}
