// Live events. A follower is handed what was just stored while it keeps up, and reads the store when it does not.
import { EddError } from '../core/errors.ts';
import { endsRun } from './events.ts';
import { requireRun } from './history.ts';
import type { SessionKey } from './store/events.ts';
import type { Store } from './store/open.ts';
import { toEvent, toRun } from './store/rows.ts';
import type { EventRow } from './store/schema.ts';
import type { SessionEvent } from './wire.ts';

/** Characters that a follower may have waiting in memory. */
const MAX_BUFFERED = 256 * 1024;
const EVENT_OVERHEAD = 300;

export interface Following {
  /** Waits for the next events. Undefined is the end: of the run that is followed, or by `close`. */
  next(): Promise<SessionEvent[] | undefined>;
  close(): void;
}

export type FollowFrom =
  | { after: number; run?: undefined }
  /** `isNew` says that the run is not yet stored, so there is nothing to catch up with. */
  | { run: string; after?: number; isNew?: boolean };

export interface Feed {
  follow(key: SessionKey, from: FollowFrom): Following;
  stored(event: EventRow): void;
  /** Makes the followers of a session, or all of them, look at the store. */
  refresh(key?: SessionKey): void;
  /** Ends each following once it has caught up. */
  close(): void;
}

type Listener = (event?: EventRow) => void;

export function openFeed(store: Store): Feed {
  const sessions = new Map<string, Set<Listener>>();
  let closing = false;

  function follow(key: SessionKey, from: FollowFrom): Following {
    const { run } = from;
    /** Unknown until the run that is followed has started. */
    let cursor = run ? undefined : from.after;
    let behind = !('isNew' in from && from.isNew);
    let buffer: EventRow[] = [];
    let buffered = 0;
    let ended = false;
    let wake: (() => void) | undefined;

    const listener: Listener = (event) => {
      if (event && run && event.run_id !== run) return;
      buffered += (event?.size ?? 0) + EVENT_OVERHEAD;
      if (event && buffered <= MAX_BUFFERED) buffer.push(event);
      else behind = true;
      wake?.();
    };
    const name = key.agent + key.session;
    const listeners = sessions.get(name) ?? new Set();
    sessions.set(name, listeners.add(listener));

    function close(): void {
      ended = true;
      if (listeners.delete(listener) && listeners.size === 0) sessions.delete(name);
      wake?.();
    }

    async function catchUp(): Promise<SessionEvent[]> {
      [behind, buffer, buffered] = [false, [], 0];
      if (cursor === undefined) {
        const row = await requireRun(store, key.agent, run as string);
        const { error } = toRun(row);
        if (row.first_seq === null && error) throw new EddError(error.code, error.message, error);
        if (row.first_seq === null) return [];
        cursor = row.first_seq - 1;
      }
      const { events, next } = await store.events(key, cursor);
      behind ||= next !== null;
      // Retention may have taken the start of a session just as it was used again.
      if (events[0]) cursor = events[0].seq - 1;
      return events;
    }

    function takeBuffered(): SessionEvent[] {
      const events = buffer.map(toEvent);
      [buffer, buffered] = [[], 0];
      if (cursor === undefined && events[0]?.type === 'input.message') cursor = events[0].seq - 1;
      return events;
    }

    /** Only events that follow on from the cursor, so that none comes twice and none is skipped. */
    function advance(events: SessionEvent[]): SessionEvent[] {
      const fresh: SessionEvent[] = [];
      for (const event of events) {
        if (ended || (cursor !== undefined && event.seq <= cursor)) continue;
        if (event.seq - 1 !== cursor) {
          behind = true;
          break;
        }
        cursor = event.seq;
        if (event.seq > (from.after ?? 0)) fresh.push(event);
        if (run && endsRun(event)) close();
      }
      return fresh;
    }

    return {
      close,
      async next() {
        while (!ended) {
          const events = advance(behind ? await catchUp() : takeBuffered());
          if (events.length > 0) return events;
          if (ended || behind || buffer.length > 0) continue;
          if (closing && run)
            throw new EddError('SHUTTING_DOWN', 'The server stopped before the run ended. It stays queued.');
          if (closing) break;
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
        }
        return undefined;
      },
    };
  }

  function refresh(key?: SessionKey): void {
    for (const listeners of key ? [sessions.get(key.agent + key.session) ?? []] : sessions.values())
      for (const listener of listeners) listener();
  }

  return {
    follow,
    refresh,
    stored(event) {
      for (const listener of sessions.get(event.agent + event.session_context_id) ?? []) listener(event);
    },
    close() {
      closing = true;
      refresh();
    },
  };
}
