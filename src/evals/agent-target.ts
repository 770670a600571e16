import type { AgentRequest, AssembledAgent } from '../agents/assemble.ts';
import { EddError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { Message } from '../models/model.ts';
import { mockResult, requireMock } from './mocks.ts';
import type { Target } from './target.ts';

/** For each tool that reaches a real system, the check of a call that still applies when it is replayed. */
export type Replayed = ReadonlyMap<string, (args: JsonObject) => unknown>;

/** An assembled agent as the target of conversation cases. Nothing that may have a side effect really runs. */
export function agentTarget(agent: AssembledAgent, replayed: Replayed): Target {
  return {
    usesModel: true,
    async start({ mocks, state: initial, workspace }, { models, record, signal }) {
      if (workspace) {
        throw new EddError(
          'WORKSPACE_UNSUPPORTED',
          'This case needs a folder to work in, and an agent has none.',
          {
            incomplete: true,
            hint: 'Run it without --agent.',
          },
        );
      }
      const history: Message[] = [];
      let state = initial;
      const intercept: AgentRequest['intercept'] = (name, args, listing) => {
        replayed.get(name)?.(args);
        const harmless = listing ? listing.metadata?.sideEffects === false : !replayed.has(name);
        return harmless ? mockResult(mocks, name, args) : requireMock(mocks, name, args);
      };
      return {
        async send(prompt) {
          const turn = await agent.respond({
            history,
            message: prompt,
            state,
            record,
            signal,
            models,
            intercept,
          });
          history.push(...turn.messages);
          state = turn.state;
          const calls = turn.results.map(({ call, text }) => ({
            name: call.name,
            args: call.args,
            result: text,
          }));
          return { prompt, reply: turn.reply, calls, intermediate: turn.intermediate };
        },
        end: async () => ({ state, agent: { instructions: agent.system, tools: agent.tools } }),
      };
    },
  };
}
