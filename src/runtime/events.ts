// What a session's events mean: which of them end a run, and how they read as a timeline.
import { isAbsolute } from 'node:path';
import { isEddError, messageOf } from '../core/errors.ts';
import type { Json } from '../core/json.ts';
import { portablePath } from '../core/paths.ts';
import { truncate } from '../core/text.ts';
import type { TimelineEvent, TimelineStep } from '../core/timeline.ts';
import type { PlatformData, SessionEvent, TriggerMessage, WireFailure } from './wire.ts';

export type PlatformEvent = {
  [Type in keyof PlatformData]: { type: Type; data: PlatformData[Type] };
}[keyof PlatformData];

export type Ending = Extract<PlatformEvent, { type: `turn.${string}` }>;

/** Agents' own events may not use these, so a type alone says what an event is. */
export const RESERVED_TYPE = /^((input|output)\.message|run\.step|agent\.memory|turn\..*|error)$/;

const MAX_FAILURE_LENGTH = 4000;

export function endsRun({ type }: Pick<SessionEvent, 'type'>): boolean {
  return type.startsWith('turn.');
}

export function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** An error as clients may see it: no stack, and no path of the machine. */
export function toFailure(error: unknown): WireFailure {
  // The messages of some errors, such as a child process's, end in a stack.
  const message = truncate(messageOf(error), MAX_FAILURE_LENGTH).replace(/\n +at .*/g, '');
  if (!isEddError(error)) return { code: 'INTERNAL', message };
  const { code, hint, file, line } = error;
  return {
    code,
    message,
    hint,
    file: file && isAbsolute(file) ? portablePath(process.cwd(), file) : file,
    line,
  };
}

/** The steps of the timeline that an event stands for. */
export function stepsOf(stored: SessionEvent): TimelineStep[] {
  const event = stored as unknown as PlatformEvent;
  switch (event.type) {
    case 'input.message': {
      const { message, triggered } = event.data;
      if (!triggered) return [{ type: 'user_message', text: asText(message) }];
      return [{ type: 'trigger', ...(message as TriggerMessage) }];
    }
    case 'run.step':
      return [event.data as TimelineStep];
    case 'agent.memory':
      return [];
    case 'output.message':
      return [{ type: 'log', text: asText(event.data.value) }];
    case 'turn.completed':
    case 'turn.input_required':
      return [
        { type: 'response', text: asText(event.data.value) },
        { type: 'run_end', status: 'success' },
      ];
    case 'turn.failed':
      return [{ type: 'run_end', status: event.data.status, error: event.data.error.message }];
    default:
      return [{ type: 'log', text: `${stored.type}: ${asText(stored.data)}` }];
  }
}

export function timelineOf(events: readonly SessionEvent[]): TimelineEvent[] {
  return events.flatMap((event) =>
    stepsOf(event).map((step) => ({ ...step, at: Date.parse(event.created_at) })),
  );
}
