import { hash } from '../core/hash.ts';
import { NO_USAGE } from '../core/usage.ts';
import { abortable } from './abort.ts';
import type { CacheStore, StoredReply } from './cache-store.ts';
import { modelFailure } from './failure.ts';
import type { CallOptions, Model, ModelReply, ModelRequest, ToolDeclaration } from './model.ts';
import { digestOf } from './tool-digest.ts';

/** A run's requests repeat one catalogue, which can be megabytes long. */
function forRepeats<T>(digest: (part: T) => string): (part: T) => string {
  let last: { part: T; digest: string } | undefined;
  return (part) => {
    if (!last || last.part !== part) last = { part, digest: digest(part) };
    return last.digest;
  };
}

const hashSystem = forRepeats((system: string | undefined) => hash(system ?? ''));
const hashTools = forRepeats((tools: ToolDeclaration[]) =>
  hash(tools.map((tool) => digestOf(tool).hash).join('')),
);

/** `scope` names the model and its endpoint. */
function cacheKey(scope: string, request: ModelRequest, { sample = '' }: CallOptions): string {
  const {
    system,
    messages,
    tools = [],
    providerTools = [],
    responseSchema,
    temperature,
    maxTokens,
    ...rest
  } = request;
  rest satisfies Record<string, never>;
  const exact = [scope, sample, messages, providerTools, responseSchema, temperature, maxTokens];
  return hash(JSON.stringify(exact) + hashSystem(system) + hashTools(tools));
}

export interface CachedModel extends Model {
  isCached(request: ModelRequest, options?: CallOptions): boolean;
}

interface CacheSettings {
  store: CacheStore;
  scope: string;
  /** A miss is an error. */
  only: boolean;
  onHit(): void;
}

interface Flight {
  reply: Promise<ModelReply>;
  controller: AbortController;
  callers: number;
  /** One caller is charged for the reply. To the others it is a cached one. */
  charged: boolean;
}

/** Answers from the store, and lets identical requests in flight share one reply. */
export function cached(model: Model, { store, scope, only, onHit }: CacheSettings): CachedModel {
  const flights = new Map<string, Flight>();

  function hit(reply: StoredReply): ModelReply {
    onHit();
    return { ...reply, usage: { ...NO_USAGE, cached: 1 } };
  }

  function takeOff(key: string, request: ModelRequest, { onRetry }: CallOptions): Flight {
    const controller = new AbortController();
    const reply = model.generate(request, { signal: controller.signal, onRetry }).then((paid) => {
      const { usage: _, ...stored } = paid;
      store.set(key, stored);
      return paid;
    });
    const flight = { reply, controller, callers: 0, charged: false };
    flights.set(key, flight);
    return flight;
  }

  return {
    id: model.id,
    isCached: (request, options = {}) => !options.fresh && !!store.get(cacheKey(scope, request, options)),
    async generate(request, options = {}) {
      const { signal, fresh } = options;
      signal?.throwIfAborted();
      const key = cacheKey(scope, request, options);
      const stored = fresh ? undefined : store.get(key);
      if (stored) return hit(stored);
      if (only) {
        const lack = fresh ? 'This needs a fresh reply from' : 'The cache has no reply to this request from';
        throw modelFailure('CACHE_MISS', `${lack} ${model.id}.`, {
          remedy: 'none',
          hint: 'Run once without --cache-only, on the same model and endpoint.',
        });
      }

      const flight = flights.get(key) ?? takeOff(key, request, options);
      flight.callers++;
      try {
        const reply = await abortable(flight.reply, signal);
        if (flight.charged) return hit(structuredClone(reply));
        flight.charged = true;
        return reply;
      } finally {
        if (--flight.callers === 0) {
          flights.delete(key);
          if (signal?.aborted) flight.controller.abort(signal.reason);
        }
      }
    },
  };
}
