import { type AgentParts, assembleAgent } from '../agents/assemble.ts';
import type { AgentDefinition } from '../agents/definition.ts';
import type { Json, JsonObject } from '../core/json.ts';
import { renderPrompt } from '../core/templates.ts';
import type { Message } from '../models/model.ts';
import { asText } from './events.ts';
import type { Program, Turn } from './turn.ts';
import type { TriggerMessage } from './wire.ts';

/** Older turns stay in the log, but are no longer sent to the model. */
const REMEMBERED_TURNS = 200;

export interface Memory {
  messages: Message[];
  state: JsonObject;
}

/** A message as the text that a member agent is given. */
export function promptOf(message: Json, triggered: boolean): string {
  return triggered ? renderPrompt('trigger', message as TriggerMessage) : asText(message);
}

/** What a member agent starts a turn with. */
export async function recall({
  log,
  message,
  triggered,
  state = {},
}: Turn): Promise<{ task: string; history: Message[]; state: JsonObject }> {
  const events = log.head ? await log.latest('agent.memory', REMEMBERED_TURNS) : [];
  const memories = events.map(({ data }) => data as unknown as Memory);
  return {
    task: promptOf(message, triggered),
    history: memories.flatMap(({ messages }) => messages),
    state: memories.at(-1)?.state ?? state,
  };
}

/** Not awaited, so that it shares a commit with the turn's ending, which fails if this does. */
export function remember(turn: Turn, memory: Memory): void {
  if (!turn.triggered) turn.append({ type: 'agent.memory', data: memory as unknown as Json }).catch(() => {});
}

/** The built-in executor. All that it remembers is in the log, so any server can take a session's next turn. */
export async function openMemberProgram(definition: AgentDefinition, parts: AgentParts): Promise<Program> {
  const agent = await assembleAgent(definition, parts);
  return {
    brief: agent,
    warnings: agent.warnings,
    async execute(turn) {
      const { record, signal, models, intercept } = turn;
      const { task, history, state } = await recall(turn);
      const answer = await agent.respond({
        history,
        state,
        message: task,
        record,
        signal,
        models,
        intercept,
      });
      const { reply, sources } = answer;
      remember(turn, { messages: answer.messages, state: answer.state });
      return { type: 'turn.completed', data: { value: reply, ...(sources.length > 0 && { sources }) } };
    },
    close: async () => {},
  };
}
