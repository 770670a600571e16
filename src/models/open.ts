import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { memoize } from '../core/collections.ts';
import { EddError, isEddError } from '../core/errors.ts';
import { dataDir, loadProject, type Project } from '../core/project.ts';
import { ambientModels } from './ambient.ts';
import { createBudget } from './budget.ts';
import { type CachedModel, cached } from './cache.ts';
import { type CacheStore, openCacheStore } from './cache-store.ts';
import { endpointUrl, resolveEndpoint } from './endpoint.ts';
import { chosenModelId, OFFLINE, parseModelId } from './ids.ts';
import { type LiveModel, liveModel } from './live.ts';
import type { Caps, Model, ModelOptions, Models } from './model.ts';
import { priceOf } from './prices.ts';

const DEFAULT_CAPS = { maxCost: 5, maxRequests: 5000 };
const CACHE_DAYS = 14;

function capsOf({ config }: Project, options: ModelOptions): Caps {
  const cap = (name: keyof Caps, configured: number | undefined): Caps[keyof Caps] => {
    // The config's caps are for one command, and a server is one command that never ends.
    const isEval = options.purpose === 'eval';
    const chosen = options[name] ?? (isEval ? configured : undefined);
    return {
      value: chosen ?? (isEval ? DEFAULT_CAPS[name] : Number.POSITIVE_INFINITY),
      isDefault: chosen === undefined,
    };
  };
  return { maxCost: cap('maxCost', config.max_cost), maxRequests: cap('maxRequests', config.max_requests) };
}

function storeOf(project: Project, options: ModelOptions): CacheStore | undefined {
  const { cache, cacheOnly, cacheDir, purpose, onNotice } = options;
  if (cache === false && cacheOnly) {
    throw new EddError('USAGE', '--no-cache and --cache-only contradict each other.', {
      hint: 'Leave one out.',
    });
  }
  if (cache === false || purpose === 'work') return undefined;
  const configured = project.config.cache_dir && resolve(project.root, project.config.cache_dir);
  const kept = cacheDir ? resolve(cacheDir) : configured;
  return openCacheStore({
    folder: kept ?? join(project.root, '.edd', 'cache', 'replies'),
    createFolder: () => (kept ? mkdirSync(kept, { recursive: true }) : dataDir(project, 'cache', 'replies')),
    maxAgeMs: kept ? Number.POSITIVE_INFINITY : CACHE_DAYS * 86_400_000,
    onNotice,
  });
}

function refusing(id: string, error: EddError): Model {
  return { id, generate: () => Promise.reject(error) };
}

/** The models of one command. It reads nothing and loads no SDK until a request needs that. */
export function openModels(project: Project, options: ModelOptions): Models {
  const chosen = chosenModelId(project, options.model);
  if (chosen !== OFFLINE) parseModelId(chosen);
  const caps = capsOf(project, options);
  const budget = createBudget(caps);
  const store = storeOf(project, options);
  const live: LiveModel[] = [];
  const isOffline = (id: string): boolean => chosen === OFFLINE || id === OFFLINE;

  function open(id: string): Model | CachedModel {
    const { provider, name } = parseModelId(id);
    const model = liveModel(id, project, options, budget);
    live.push(model);
    if (!store) return model;
    const scope = `${provider}:${name} ${endpointUrl(project, provider)}`;
    return cached(model, { store, scope, only: options.cacheOnly ?? false, onHit: budget.countCached });
  }

  const modelOf = memoize((id: string): Model | CachedModel => {
    if (isOffline(id)) {
      const hint = 'Choose one with --model.';
      return refusing(
        id,
        new EddError('OFFLINE', 'This needs a model, and edd is offline.', { hint, incomplete: true }),
      );
    }
    try {
      return open(id);
    } catch (error) {
      if (isEddError(error)) return refusing(id, error);
      throw error;
    }
  });
  const priceFor = memoize((id: string) => priceOf(id, project.config));

  return {
    id: chosen,
    caps,
    get: (id = chosen) => modelOf(id),
    usage: budget.usage,
    stopped: () => live.map((model) => model.stopped()).find(Boolean) ?? budget.reached(),
    estimateCost: async (input, output, id = chosen) =>
      isOffline(id) ? 0 : (priceFor(id)?.({ input, output }) ?? null),
    isCached(request, callOptions, id = chosen) {
      const model = modelOf(id);
      return 'isCached' in model && model.isCached(request, callOptions);
    },
  };
}

/** Throws what the first request to a model would, if its id is wrong or its credentials are missing. */
export function requireCredentials(project: Project, id: string): void {
  if (id !== OFFLINE) resolveEndpoint(project, parseModelId(id).provider, id);
}

/**
 * A model for an agent at work. It throws `AuthenticationError` at once when credentials are missing.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { createAuthenticatedModel } from 'edd-agent-tools';
 *
 * const model = createAuthenticatedModel('google-gla:gemini-3.8-flash');
 * const reply = await model.generate({ messages: [{ role: 'user', parts: [{ text: 'Hello' }] }] });
 * assert.ok(reply.message.text);
 * ```
 */
export function createAuthenticatedModel(id?: string): Model {
  const ambient = ambientModels();
  if (ambient) return ambient(id);
  const project = loadProject();
  const models = openModels(project, { model: id, purpose: 'work' });
  requireCredentials(project, models.id);
  return models.get();
}
