import { createMcpHandler } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Problem } from '../core/errors.ts';
import type { Models } from '../models/model.ts';
import { openMounted } from '../promotion/mounted.ts';
import { createHost } from '../skills/host/host.ts';
import { withoutProviderKeys } from '../skills/sandbox/environment.ts';
import { GUEST_COMMAND, processChannel } from '../skills/sandbox/guest-process.ts';
import type { SkillsState } from '../skills/state.ts';
import { mcpServers } from './mcp-server.ts';

export interface McpService {
  /** The names of the skills served. */
  skills: string[];
  /** Skills that have a tier and are not served. Show them to the user. */
  problems: Problem[];
  close(): void;
}

/** Serves the mounted skills over Streamable HTTP. The caller checks the token, Host and Origin. */
export async function openMcp(
  state: SkillsState,
  models: Pick<Models, 'get'>,
): Promise<McpService & { fetch(request: Request): Promise<Response> }> {
  const mounted = await openMounted(state);
  const handler = createMcpHandler(await mcpServers(mounted, { models: models.get }));
  return {
    skills: mounted.catalogue.map(({ name }) => name),
    problems: mounted.problems,
    fetch: (request) => handler.fetch(request),
    close() {
      void handler.close();
      mounted.runner.close();
    },
  };
}

/** Serves the mounted skills on this process's standard streams, until its input ends. */
export async function serveMcpOnStdio(
  state: SkillsState,
  models: Pick<Models, 'get'>,
  onLog: (text: string) => void,
): Promise<McpService> {
  // A thread shares this process's standard output, and so would any program that a skill started from it.
  const launch = { argv: GUEST_COMMAND, cwd: process.cwd(), env: withoutProviderKeys(state.project) };
  const host = createHost(processChannel(launch));
  const mounted = await openMounted(state, host);
  const servers = await mcpServers(mounted, { models: models.get, onLog });
  const connection = serveStdio(servers, { onerror: ({ message }) => onLog(message) });
  return {
    skills: mounted.catalogue.map(({ name }) => name),
    problems: mounted.problems,
    close() {
      void connection.close();
      host.close();
    },
  };
}
