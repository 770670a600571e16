import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { codeOf, EddError } from '../core/errors.ts';
import type { Recorder } from '../core/timeline.ts';
import {
  AdkAppInfo,
  AdkApps,
  type AdkEvent,
  AdkEvents,
  type AdkServer,
  AdkSession,
  adkServer,
} from './adk-server.ts';
import type { Outcome, Target, TurnOutcome } from './target.ts';

/** The app of the URL; else the case's, if the server has it; else the server's only one. */
function chooseApp(apps: string[], ofUrl: string | undefined, ofCase: string | undefined): string {
  const wanted = ofUrl ?? ofCase;
  const app = apps.find((name) => name === wanted) ?? (!ofUrl && apps.length === 1 ? apps[0] : undefined);
  if (app) return app;
  const problem = wanted
    ? `The agent server has no app "${wanted}".`
    : 'It is not clear which app to evaluate.';
  throw new EddError('AGENT_APP_UNKNOWN', `${problem} Its apps: ${apps.join(', ') || 'none'}.`, {
    hint: 'Name one in the address: <server>/apps/<app>.',
    incomplete: true,
  });
}

/** What the app's agents are told and given. Older servers, and those of other languages, do not say. */
async function describeApp(server: AdkServer, app: string): Promise<Outcome['agent']> {
  try {
    const info = await server.request(`GET /apps/${encodeURIComponent(app)}/app-info`, AdkAppInfo);
    const agents = Object.values(info.agents);
    const declarations = agents.flatMap(({ tools }) => tools.flatMap((tool) => tool.functionDeclarations));
    return {
      instructions: agents.map(({ instruction }) => instruction).join('\n\n'),
      tools: declarations.map(({ name, description, parameters, parametersJsonSchema }) => ({
        name,
        description,
        parameters: parametersJsonSchema ?? parameters ?? {},
      })),
    };
  } catch (error) {
    if (codeOf(error) === 'AGENT_REFUSED' || codeOf(error) === 'AGENT_NOT_ADK') return undefined;
    throw error;
  }
}

/** The reply is the last text that came with no tool call. Thoughts are not part of what was said. */
function readTurn(prompt: string, events: AdkEvent[], record: Recorder): TurnOutcome {
  const calls: TurnOutcome['calls'] = [];
  const unanswered: { id?: string | null; call: TurnOutcome['calls'][number] }[] = [];
  const said: { text: string; isFinal: boolean }[] = [];
  for (const { content } of events) {
    const parts = content?.parts ?? [];
    const text = parts.flatMap((part) => (part.text && !part.thought ? [part.text] : [])).join('\n');
    if (text) said.push({ text, isFinal: !parts.some((part) => part.functionCall || part.functionResponse) });
    for (const { functionCall: asked, functionResponse: answer } of parts) {
      if (asked) {
        const call = { name: asked.name, args: asked.args ?? {} };
        calls.push(call);
        unanswered.push({ id: asked.id, call });
      } else if (answer) {
        const at = unanswered.findIndex(({ id, call }) =>
          id ? id === answer.id : call.name === answer.name,
        );
        for (const { call } of at < 0 ? [] : unanswered.splice(at, 1)) {
          call.result = JSON.stringify(answer.response ?? null);
          record({ type: 'tool_result', ...call, result: call.result, ok: true, duration_ms: 0 });
        }
      }
    }
  }
  const reply = said.findLast(({ isFinal }) => isFinal);
  const intermediate = said.filter((message) => message !== reply).map(({ text }) => text);
  return { prompt, reply: reply?.text ?? '', calls, intermediate };
}

/** ADK passes on a blocked or cut-off model reply as an event. Unless the agent went on, it is no answer. */
function refuseUnanswered(events: AdkEvent[]): void {
  const last = events.findLast(({ errorCode, content }) => errorCode || content?.parts?.length);
  if (!last?.errorCode) return;
  const why = [last.errorCode, last.errorMessage].filter(Boolean).join(': ');
  throw new EddError('AGENT_NO_ANSWER', `The agent's model gave no answer (${why}).`, { incomplete: true });
}

/** Shares one answer among all callers, but asks again after a failure. */
function untilKnown<K, V>(ask: (key: K) => Promise<V>): (key: K) => Promise<V> {
  const asked = new Map<K, Promise<V>>();
  return (key) => {
    const answer = asked.get(key) ?? ask(key);
    asked.set(key, answer);
    answer.catch(() => asked.delete(key));
    return answer;
  };
}

/** An agent in any language behind ADK's API server. Each case gets a session, which is then deleted. */
export function adkTarget(url: string, options: { timeoutMs: number }): Target {
  const server = adkServer(url, options.timeoutMs);
  const listApps = untilKnown<void, string[]>(() => server.request('GET /list-apps', AdkApps));
  const describe = untilKnown((app: string) => describeApp(server, app));

  return {
    usesModel: false,
    async start(testCase, { record, signal }) {
      const appName = chooseApp(await listApps(), server.app, testCase.session?.appName);
      const agent = testCase.metrics.some((metric) => 'judge' in metric)
        ? await describe(appName)
        : undefined;
      // State under `user:` outlives a session, so a case that names no user gets one of its own.
      const userId = testCase.session?.userId ?? `edd-${randomUUID()}`;
      const sessions = `apps/${encodeURIComponent(appName)}/users/${encodeURIComponent(userId)}/sessions`;
      const session = await server.request(`POST /${sessions}`, AdkSession, {
        body: { state: testCase.state },
        signal,
      });
      let state = session.state ?? {};

      return {
        async send(prompt) {
          const newMessage = { role: 'user', parts: [{ text: prompt }] };
          const body = { appName, userId, sessionId: session.id, newMessage };
          const all = await server.request('POST /run', AdkEvents, { body, signal });
          const events = all.filter(({ author, partial }) => author !== 'user' && !partial);
          for (const { actions } of events) state = { ...state, ...actions?.stateDelta };
          const turn = readTurn(prompt, events, record);
          refuseUnanswered(events);
          record({ type: 'response', text: turn.reply });
          return turn;
        },
        async end() {
          // A session that stays behind changes no verdict.
          await server
            .request(`DELETE /${sessions}/${encodeURIComponent(session.id)}`, z.unknown(), { signal })
            .catch(() => undefined);
          return { state, agent };
        },
      };
    },
  };
}
