import { onTestFinished } from 'vitest';
import { type ModelServer, type ModelServerOptions, startModelServer } from './index.ts';

/** A model server that closes when the test ends. */
export async function modelServer(options?: ModelServerOptions): Promise<ModelServer> {
  const server = await startModelServer(options);
  onTestFinished(server.close);
  return server;
}
