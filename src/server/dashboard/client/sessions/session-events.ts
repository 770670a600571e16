import { useEffect, useMemo, useState } from 'preact/hooks';
import { codeOf, isEddError } from '../../../../core/errors.ts';
import type { SessionEvent, WireFailure } from '../../../../runtime/wire.ts';
import { api, stream, UNREACHABLE } from '../api.ts';

const RETRY_MS = 1000;

/** A session's events, live. A broken stream is taken up again after the last event seen. */
export function useSessionEvents(
  agent: string,
  session: string,
): { events: readonly SessionEvent[]; failure?: WireFailure } {
  const events = useMemo((): SessionEvent[] => [], [agent, session]);
  const [, setCount] = useState(0);
  const [failure, setFailure] = useState<WireFailure>();
  useEffect(() => {
    let open: AbortController | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    function close(): void {
      open?.abort();
      clearTimeout(timer);
    }
    async function follow(): Promise<void> {
      close();
      // A browser has six connections to a server, for all its tabs together.
      if (document.hidden) return;
      open = new AbortController();
      const { signal } = open;
      try {
        const path = api`/agents/${agent}/sessions/${session}/events?after=${events.at(-1)?.seq ?? 0}`;
        await stream<SessionEvent>(path, { signal }, (event) => {
          if (signal.aborted) return;
          setCount(events.push(event));
          setFailure(undefined);
        });
      } catch (error) {
        if (isEddError(error) && codeOf(error) !== UNREACHABLE) setFailure(error);
      }
      if (!signal.aborted) timer = setTimeout(follow, RETRY_MS);
    }
    document.addEventListener('visibilitychange', follow);
    follow();
    return () => {
      document.removeEventListener('visibilitychange', follow);
      close();
    };
  }, [events]);
  return { events, failure };
}
