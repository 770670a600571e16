import { useEffect, useState } from 'preact/hooks';
import { request } from './api.ts';
import { LIVE_MS, type Resource, useAction, useResource } from './hooks.ts';

export interface Paged<T> extends Resource<readonly T[]> {
  /** Older pages were added, so the list stands still under its reader. */
  paused: boolean;
  /** Absent at the end. */
  more?(): void;
}

/** A list whose newest page is live, until older ones are asked for. `path` ends in a query. */
export function usePaged<Page extends { next: string | null }, T>(
  path: string,
  itemsOf: (page: Page) => T[],
): Paged<T> {
  const [held, setHeld] = useState<{ path: string; items: T[]; next: string | null }>();
  useEffect(() => setHeld(undefined), [path]);
  const paused = held?.path === path ? held : undefined;
  const newest = useResource<Page>(path, paused ? undefined : LIVE_MS);
  const list = paused ?? (newest.data && { items: itemsOf(newest.data), next: newest.data.next });
  const older = useAction(async (signal, items: T[], before: string) => {
    const page: Page = await (
      await request(`${path}&before=${encodeURIComponent(before)}`, { signal })
    ).json();
    setHeld({ path, items: items.concat(itemsOf(page)), next: page.next });
  });
  const next = list?.next;
  return {
    data: list?.items,
    failure: newest.failure ?? older.failure,
    paused: !!paused,
    more: list && next ? () => older.start(list.items, next) : undefined,
  };
}
