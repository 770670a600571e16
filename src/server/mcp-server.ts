import {
  type CallToolResult,
  McpServer,
  type Tool as McpTool,
  ProtocolError,
  ProtocolErrorCode,
} from '@modelcontextprotocol/server';
import { LOAD_SKILL } from '../agents/catalogue.ts';
import type { Tool } from '../agents/loop.ts';
import { skillTools } from '../agents/skill-tools.ts';
import { ADK_NAMES, skillResourceTools } from '../agents/workspace/resource-tools.ts';
import { isEddError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { VERSION } from '../core/package.ts';
import { redact } from '../core/secrets.ts';
import { renderPrompt } from '../core/templates.ts';
import { withItems } from '../models/providers/schemas.ts';
import { ownArguments, PLAIN_NAME, wireName, wireParameters } from '../models/providers/tool-names.ts';
import type { Mounted } from '../promotion/mounted.ts';
import type { RunOptions } from '../skills/runner.ts';
import { skillResources } from './mcp-resources.ts';

async function call(tool: Tool, args: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
  const result = (text: string): CallToolResult => ({ content: [{ type: 'text', text: redact(text) }] });
  try {
    return result(await tool.run(ownArguments(args, tool.parameters), signal));
  } catch (error) {
    if (!isEddError(error)) throw error;
    return { ...result([error.message, error.hint].filter(Boolean).join(' ')), isError: true };
  }
}

/** Makes a server for each connection or request. They share the tools, and no call sees another's state. */
export async function mcpServers(
  { catalogue, codeOf, runner }: Mounted,
  options: Pick<RunOptions, 'models' | 'onLog'>,
): Promise<() => McpServer> {
  const guides = catalogue.filter(({ parameters }) => !parameters);
  const guideSkills = guides.map(({ skill }) => skill);
  const resources = await skillResources(guideSkills, codeOf);
  const tools = [
    ...skillTools(catalogue, async ({ skill }, args, signal) => {
      const result = await runner.run(skill, args, { ...options, signal });
      if (result.error) throw result.error;
      return result.output;
    }),
    ...skillResourceTools(guideSkills, { snapshotOf: codeOf, names: ADK_NAMES }),
  ];
  const readOnly = new Set([
    LOAD_SKILL,
    ...Object.values(ADK_NAMES),
    ...catalogue.filter(({ metadata }) => metadata?.sideEffects === false).map(({ name }) => name),
  ]);
  // A client hands these to its provider as they are, and one that is refused fails all of its requests.
  const declared = tools.map(
    ({ name, description, parameters }): McpTool => ({
      name: wireName(name, PLAIN_NAME),
      // The client owns the system prompt, so this is the one place where its model is sure to see the skills.
      description: name === LOAD_SKILL ? renderPrompt('mcp-load-skill', { skills: guides }) : description,
      inputSchema: { ...withItems(wireParameters(parameters)), type: 'object' },
      annotations: { readOnlyHint: readOnly.has(name) },
    }),
  );

  return () => {
    const mcp = new McpServer({ name: 'edd', version: VERSION });
    // The skill's own Input judges its arguments, so the SDK's validating helpers are not used.
    const { server } = mcp;
    server.registerCapabilities({ tools: {}, resources: {} });
    server.setRequestHandler('tools/list', () => ({ tools: declared }));
    server.setRequestHandler('tools/call', ({ params }, context) => {
      const tool = tools.find(({ name }) => wireName(name, PLAIN_NAME) === params.name);
      if (!tool)
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool named "${params.name}".`);
      return call(tool, (params.arguments ?? {}) as JsonObject, context.mcpReq.signal);
    });
    server.setRequestHandler('resources/list', () => ({ resources: resources.list }));
    server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
    server.setRequestHandler('resources/read', ({ params }) => resources.read(params.uri));
    return mcp;
  };
}
