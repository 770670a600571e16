// How servers divide work. The store says what is to be done; these only say who does it, and when to look.

/** The sole right to work on a key. */
export interface Claim {
  key: string;
  /** Set by the holder. It is called if another server may have taken the key over. */
  onLost?(): void;
  /** The key leaves the queue. */
  finish(): Promise<void>;
  /** The key waits to be taken again. */
  giveBack(): Promise<void>;
}

export interface Queue {
  /** Does nothing if the key is waiting or held. */
  offer(key: string): Promise<void>;
  take(count: number): Promise<Claim[]>;
}

/** A hint to other servers. One may be lost, so they also look for themselves each second. */
export type Notice =
  | { type: 'events'; agent: string; session: string }
  | { type: 'work'; agent: string }
  | { type: 'cancel'; agent: string; run: string };

export interface Exchange {
  /** Whether other servers may be working on the same store. */
  shared: boolean;
  queue(name: string): Promise<Queue>;
  tell(notice: Notice): void;
  close(): Promise<void>;
}

function localQueue(): Queue {
  const waiting = new Set<string>();
  const held = new Map<string, Claim>();

  function hold(key: string): Claim {
    const release = (): boolean => held.get(key) === claim && held.delete(key);
    const claim: Claim = {
      key,
      finish: async () => void release(),
      giveBack: async () => void (release() && waiting.add(key)),
    };
    waiting.delete(key);
    held.set(key, claim);
    return claim;
  }

  return {
    offer: async (key) => void (held.has(key) || waiting.add(key)),
    async take(count) {
      const claims: Claim[] = [];
      for (const key of waiting) {
        if (claims.length === count) break;
        claims.push(hold(key));
      }
      return claims;
    },
  };
}

/** For a server that is alone. Its queues start empty, and are filled from the store. */
export function localExchange(): Exchange {
  return { shared: false, queue: async () => localQueue(), tell() {}, close: async () => {} };
}
