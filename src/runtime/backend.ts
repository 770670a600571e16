import type { Feed } from './feed.ts';
import type { Exchange } from './queue/queue.ts';
import type { Store } from './store/open.ts';

/** What all the agents of a server share. */
export interface Backend {
  store: Store;
  exchange: Exchange;
  feed: Feed;
  /** Tells the operator of a failure that no client is waiting to hear of. */
  report(error: unknown): void;
}
