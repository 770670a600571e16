// Conversations with an agent of any kind, with no server and the event log in memory.
import type { AgentDefinition } from '../agents/definition.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { Recorder } from '../core/timeline.ts';
import type { Usage } from '../core/usage.ts';
import { asText, stepsOf } from './events.ts';
import { orderedId } from './ids.ts';
import type { Memory } from './member-program.ts';
import { openProgram, type ProgramParts } from './program.ts';
import { type Program, type SessionLog, type TurnRequest, takeTurn } from './turn.ts';
import type { PlatformData, SessionEvent } from './wire.ts';

export interface ConversationOptions
  extends Partial<Pick<TurnRequest, 'models' | 'signal' | 'state' | 'intercept'>> {
  /** Hears the whole timeline of each turn, from `user_message` to `run_end`. */
  record?: Recorder;
  /** Hears each event, such as the `output.message` of a plugin's `output.write`. */
  onEvent?(event: SessionEvent): void;
}

export interface AgentAnswer {
  value: Json;
  /** The value, or its JSON if it is no string. */
  text: string;
  /** The agent waits for the next message to finish this turn. */
  inputRequired: boolean;
  sources: NonNullable<PlatformData['turn.completed']['sources']>;
  usage: Usage;
}

export interface AgentConversation {
  /**
   * One turn at a time. Rejects with what made the turn fail, after which the conversation can go on.
   * With `triggered`, the message is a `{topic, payload}` and is handled as if a broker had sent it.
   */
  send(message: Json, options?: { triggered?: boolean }): Promise<AgentAnswer>;
  readonly events: readonly SessionEvent[];
  /** The skills' `context.state` after a member agent's last turn. */
  state(): JsonObject;
}

export interface OpenAgent extends Pick<Program, 'brief' | 'warnings' | 'close'> {
  /** Conversations share nothing, and may run side by side. */
  converse(options?: ConversationOptions): AgentConversation;
}

export async function openAgent(definition: AgentDefinition, parts: ProgramParts): Promise<OpenAgent> {
  const program = await openProgram(definition, parts);

  function converse({
    record,
    onEvent,
    models = parts.models,
    ...options
  }: ConversationOptions = {}): AgentConversation {
    const session = orderedId();
    const events: SessionEvent[] = [];
    const ofType = (type: string): SessionEvent[] => events.filter((event) => event.type === type);
    const log: Omit<SessionLog, 'head'> = {
      session,
      async write(event) {
        events.push(event);
        onEvent?.(event);
        for (const step of stepsOf(event)) record?.(step);
      },
      read: async (after) => ({ events: events.slice(after), next: null }),
      latest: async (type, count) => ofType(type).slice(-count),
    };
    return {
      events,
      state: () => (ofType('agent.memory').at(-1)?.data as Memory | undefined)?.state ?? options.state ?? {},
      async send(message, { triggered = false } = {}) {
        const request = { ...options, runId: orderedId(), message, triggered, models };
        const { runTimeoutS } = definition.limits;
        const { ending, usage, error } = await takeTurn(
          program,
          { ...log, head: events.at(-1) },
          request,
          runTimeoutS,
        );
        if (ending.type === 'turn.failed') throw error;
        const { value, sources = [] }: PlatformData['turn.completed'] = ending.data;
        return {
          value,
          text: asText(value),
          inputRequired: ending.type === 'turn.input_required',
          sources,
          usage,
        };
      },
    };
  }

  return { brief: program.brief, warnings: program.warnings, close: program.close, converse };
}
