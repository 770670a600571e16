import { isEddError, messageOf } from '../../core/errors.ts';
import { modelFailure } from '../failure.ts';
import type { Provider } from '../ids.ts';
import type { Adapter, Connection } from './adapter.ts';

const ADAPTERS: Record<
  Provider,
  () => Promise<{ connect(connection: Connection): Adapter | Promise<Adapter> }>
> = {
  'google-gla': () => import('./gemini.ts'),
  'google-vertex': () => import('./gemini.ts'),
  anthropic: () => import('./anthropic.ts'),
  openai: () => import('./openai.ts'),
};

/** The SDKs wrap what the transport throws. Anything else means a reply of a shape that nobody knows. */
function explain(error: unknown): Error {
  for (let inner = error; inner instanceof Error; inner = inner.cause) if (isEddError(inner)) return inner;
  return modelFailure('MODEL_BAD_REPLY', `The reply could not be read: ${messageOf(error)}.`, {
    remedy: 'retry',
  });
}

/** Loads a provider's SDK. The adapter rejects only with an `EddError` or the signal's reason. */
export async function openAdapter(connection: Connection): Promise<Adapter> {
  const adapter = await (await ADAPTERS[connection.provider]()).connect(connection);
  return async (request, signal) => {
    try {
      return await adapter(request, signal);
    } catch (error) {
      signal?.throwIfAborted();
      throw explain(error);
    }
  };
}
