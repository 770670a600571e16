// The one way to run a turn, whatever the agent, wherever the message came from and wherever the log is kept.
import { randomUUID } from 'node:crypto';
import type { AgentRequest } from '../agents/assemble.ts';
import { codeOf, EddError } from '../core/errors.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { Recorder } from '../core/timeline.ts';
import { addUsage, NO_USAGE, type Usage } from '../core/usage.ts';
import { abortable, onAbort } from '../models/abort.ts';
import type { ModelSource, ToolDeclaration } from '../models/model.ts';
import { type Ending, type PlatformEvent, RESERVED_TYPE, toFailure } from './events.ts';
import type { EventPage, RunOutcome, SessionEvent } from './wire.ts';

export type LogHead = Pick<SessionEvent, 'seq' | 'type' | 'turn_id' | 'run_id'>;

/** One session's log, while one run has it. */
export interface SessionLog {
  session: string;
  /** The last event before the run. */
  head: LogHead | undefined;
  /** Resolves when the event is stored. Once a write has failed, all later ones fail. */
  write(event: SessionEvent, usage: Usage): Promise<void>;
  read(after: number): Promise<EventPage>;
  /** The last `count` events of a type, oldest first. */
  latest(type: string, count: number): Promise<SessionEvent[]>;
}

export interface TurnRequest extends Pick<AgentRequest, 'intercept'> {
  runId: string;
  message: Json;
  /** The message is a `TriggerMessage`, and its session ends with this run. */
  triggered: boolean;
  /** The skills' `context.state`, if the session has none yet. */
  state?: JsonObject;
  models: ModelSource;
  signal?: AbortSignal;
}

export interface Turn extends TurnRequest {
  id: string;
  log: Omit<SessionLog, 'write'>;
  signal: AbortSignal;
  record: Recorder;
  append(event: PlatformEvent | { type: string; data: Json }): Promise<SessionEvent>;
}

/** An agent of any kind, ready for turns. */
export interface Program {
  /** What a member agent is told and given. */
  readonly brief?: { system: string; tools: ToolDeclaration[] };
  readonly warnings: string[];
  execute(turn: Turn): Promise<Exclude<Ending, { type: 'turn.failed' }>>;
  close(): Promise<void>;
}

export interface TurnEnd {
  ending: Ending;
  usage: Usage;
  /** What was thrown, when the turn failed. */
  error?: unknown;
}

const OUTCOMES: Record<string, Exclude<RunOutcome, 'success'>> = {
  INTERRUPTED: 'cancelled',
  RUN_TIMED_OUT: 'timeout',
  CANCELLED: 'cancelled',
};

export function failedEnding(error: unknown): Ending {
  return {
    type: 'turn.failed',
    data: { status: OUTCOMES[codeOf(error) ?? ''] ?? 'failed', error: toFailure(error) },
  };
}

export function newEvent(
  place: Pick<SessionEvent, 'session_context_id' | 'seq' | 'turn_id' | 'run_id'>,
  { type, data }: { type: string; data: unknown },
): SessionEvent {
  return {
    session_context_id: place.session_context_id,
    seq: place.seq,
    turn_id: place.turn_id,
    run_id: place.run_id,
    event_id: randomUUID(),
    source: RESERVED_TYPE.test(type) ? 'PLATFORM' : 'SDK',
    type,
    data: data as Json,
    schema_version: 1,
    created_at: new Date().toISOString(),
  };
}

/** Resolves once the event that ends the run is stored, however the agent fared. It rejects only if the log does. */
export async function takeTurn(
  program: Program,
  log: SessionLog,
  request: TurnRequest,
  timeoutS: number,
): Promise<TurnEnd> {
  const { head, session } = log;
  const id = head?.type === 'turn.input_required' ? head.turn_id : request.runId;
  const controller = new AbortController();
  const { signal } = controller;
  let seq = head?.seq ?? 0;
  let usage: Usage = NO_USAGE;
  let over = false;

  async function write(content: { type: string; data: unknown }): Promise<SessionEvent> {
    const event = newEvent(
      { session_context_id: session, seq: ++seq, turn_id: id, run_id: request.runId },
      content,
    );
    try {
      await log.write(event, usage);
    } catch (error) {
      controller.abort(error);
      throw error;
    }
    return event;
  }
  const append: Turn['append'] = (content) =>
    over ? Promise.reject(new EddError('OUTPUT_NOT_ACTIVE', 'The request has ended.')) : write(content);
  const record: Recorder = (step) => {
    if (step.type === 'llm_call') usage = addUsage(usage, step.usage);
    // The ending carries the response. A failed write has already aborted the run.
    if (step.type !== 'response') append({ type: 'run.step', data: step as Json }).catch(() => {});
  };

  const { message, triggered } = request;
  await write({ type: 'input.message', data: triggered ? { message, triggered } : { message } });
  const expire = (): void => {
    const hint = 'Raise run_timeout_s if it needs longer.';
    controller.abort(new EddError('RUN_TIMED_OUT', `The run did not end in ${timeoutS} s.`, { hint }));
  };
  const timer = setTimeout(expire, Math.min(timeoutS * 1000, 2 ** 31 - 1));
  let forget: (() => void) | undefined;
  let end: Omit<TurnEnd, 'usage'>;
  try {
    forget = onAbort(request.signal, () => controller.abort(request.signal?.reason));
    end = {
      ending: await abortable(program.execute({ ...request, id, log, signal, record, append }), signal),
    };
  } catch (error) {
    end = { ending: failedEnding(error), error };
  }
  over = true;
  clearTimeout(timer);
  forget?.();
  await write(end.ending);
  return { ...end, usage };
}
