// Between rows and what the rest of the runtime works with. Keys are hidden on the way in.
import type { Json } from '../../core/json.ts';
import { redactedJson } from '../../core/redacted-json.ts';
import { redact } from '../../core/secrets.ts';
import { truncate } from '../../core/text.ts';
import { NO_USAGE } from '../../core/usage.ts';
import { asText } from '../events.ts';
import { orderedId } from '../ids.ts';
import type { Run, SessionEvent, TriggerMessage } from '../wire.ts';
import type { EventRow, RunRow } from './schema.ts';

const PREVIEW_LENGTH = 200;
/** No session that a client names starts so. */
export const TRIGGERED_SESSION = '~';

export interface Arrival {
  message: Json;
  /** Without one, the message is a `TriggerMessage`. */
  session?: string;
  attempt?: number;
}

export function queuedRun(agent: string, { message, session, attempt = 1 }: Arrival): RunRow {
  const id = orderedId();
  const trigger = session === undefined ? (message as TriggerMessage) : undefined;
  const text = redact(trigger?.payload ?? asText(message));
  return {
    agent,
    id,
    session_id: session ?? TRIGGERED_SESSION + id,
    topic: trigger ? redact(trigger.topic) : null,
    status: 'queued',
    attempt,
    preview: truncate(text, PREVIEW_LENGTH).replace(/\p{Cc}/gu, ' '),
    created_at: new Date().toISOString(),
    started_at: null,
    ended_at: null,
    first_seq: null,
    usage: JSON.stringify(NO_USAGE),
    error: null,
    message: redactedJson(message),
  };
}

export function toRun(row: Omit<RunRow, 'message'>): Run {
  const { id, session_id, topic, status, attempt, preview, created_at, started_at, ended_at } = row;
  return {
    ...{ id, session_id, topic, status, attempt, preview, created_at, started_at, ended_at },
    duration_ms: started_at && ended_at ? Date.parse(ended_at) - Date.parse(started_at) : null,
    usage: JSON.parse(row.usage),
    error: row.error === null ? null : JSON.parse(row.error),
  };
}

export function toEventRow(agent: string, event: SessionEvent): EventRow {
  const data = redactedJson(event.data);
  return { agent, ...event, size: data.length, data };
}

export function toEvent({ agent: _agent, size: _size, data, ...event }: EventRow): SessionEvent {
  return { ...event, data: JSON.parse(data) };
}
