import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { codeOf, EddError, messageOf } from '../core/errors.ts';
import { envValue, type Project } from '../core/project.ts';
import { openRuntime, type RuntimeOptions } from '../runtime/runtime.ts';
import { publishAddress } from './address.ts';
import { createApp } from './app.ts';
import { mountDashboard } from './dashboard/mount.ts';
import { skillsRoute } from './skills-route.ts';

const HOST = '127.0.0.1';
/** Within the 30 s that Kubernetes and others allow before they kill. */
const DRAIN_MS = 25_000;
/** For clients to read the last of their streams. */
const LINGER_MS = 1000;

export interface ServeOptions extends RuntimeOptions {
  /** 0 picks a free one. */
  port: number;
}

export interface RunningServer {
  url: string;
  /** The dashboard's. It holds the token, unless the user set that. */
  link: string;
  /** Resolves once each agent listens, or has failed to. */
  ready: Promise<void>;
  /** Lets the runs at work end, for a while, and stops. */
  close(): Promise<void>;
}

async function listen(server: Server, port: number): Promise<string> {
  try {
    await once(server.listen({ port, host: HOST, backlog: 4096 }), 'listening');
    return `http://${HOST}:${(server.address() as AddressInfo).port}`;
  } catch (error) {
    const why = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error);
    throw new EddError('PORT_UNAVAILABLE', `Cannot listen on port ${port}: ${why}.`, {
      hint: 'Choose another with --port.',
    });
  }
}

async function hangUp(server: Server): Promise<void> {
  const closed = once(server.close(), 'close');
  const idle = setInterval(() => server.closeIdleConnections(), 20);
  const rest = setTimeout(() => server.closeAllConnections(), LINGER_MS);
  await closed;
  clearInterval(idle);
  clearTimeout(rest);
}

export async function serve(project: Project, options: ServeOptions): Promise<RunningServer> {
  const given = envValue(project, 'EDD_TOKEN');
  const token = given ?? randomBytes(24).toString('base64url');
  const runtime = await openRuntime(project, options);
  let isReady = false;
  const app = createApp({ runtime, token, isReady: () => isReady });
  const skills = skillsRoute(runtime);
  app.all('/mcp', skills.handle);
  // The providers' SDKs share this process, and need the real Request and Response.
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  server.once('close', mountDashboard(app, runtime));
  const url = await listen(server, options.port).catch(async (error: unknown) => {
    await runtime.close();
    throw error;
  });
  const withdraw = publishAddress(project, url, given ? undefined : token);
  const ready = Promise.all([runtime.start(), skills.start()]).then(() => {
    isReady = true;
  });

  return {
    url,
    link: given ? `${url}/` : `${url}/#token=${token}`,
    ready,
    async close() {
      await ready;
      isReady = false;
      await runtime.drain(AbortSignal.timeout(DRAIN_MS));
      await hangUp(server);
      await skills.close();
      withdraw();
      await runtime.close();
    },
  };
}
