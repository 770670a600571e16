import { Anthropic } from '@anthropic-ai/sdk';
import type { Json, JsonObject } from '../../core/json.ts';
import { noAnswer, unsupported } from '../failure.ts';
import type { Message, ModelRequest, Part, ProviderTool } from '../model.ts';
import { type Adapter, type Answer, type Connection, withoutEnvironment } from './adapter.ts';
import { toOutput } from './anthropic-output.ts';
import { callId, historyFor } from './history.ts';
import { callOptions, clientOptions } from './stainless.ts';
import { ownArguments, ownName, PLAIN_NAME, wireName, wireParameters } from './tool-names.ts';

/** Anthropic requires a limit, and every current model accepts this one. */
const DEFAULT_MAX_TOKENS = 32_000;

function toBlock(part: Part): Anthropic.ContentBlockParam {
  if ('text' in part) return { type: 'text', text: part.text };
  const { mimeType, data } = part;
  if (mimeType === 'application/pdf')
    return { type: 'document', source: { type: 'base64', media_type: mimeType, data } };
  if (!mimeType.startsWith('image/'))
    throw unsupported('Anthropic', `an attachment of type ${mimeType}`, 'Use a Gemini model.');
  return { type: 'image', source: { type: 'base64', media_type: mimeType as 'image/png', data } };
}

/**
 * A thought is bound to all that came before it, and is refused once any of that has changed, as it does
 * when a session forgets its oldest turn. So only the thoughts of the turn in progress go back.
 */
function replay(blocks: Anthropic.ContentBlockParam[], isPastTurn: boolean): Anthropic.ContentBlockParam[] {
  return blocks.filter((block) => {
    if (block.type === 'text') return block.text.trim();
    return !isPastTurn || (block.type !== 'thinking' && block.type !== 'redacted_thinking');
  });
}

function toMessage(message: Message, at: number, all: Message[]): Anthropic.MessageParam {
  if (message.role === 'user') return { role: 'user', content: message.parts.map(toBlock) };
  if (message.role === 'tool') {
    const content = message.results.map(({ call, text, ok }, position) => ({
      type: 'tool_result' as const,
      tool_use_id: callId(call, all, at, position),
      content: text,
      is_error: !ok,
    }));
    return { role: 'user', content };
  }
  if (message.native) {
    const blocks = message.native.content as unknown as Anthropic.ContentBlockParam[];
    return {
      role: 'assistant',
      content: replay(blocks, at < all.findLastIndex(({ role }) => role === 'user')),
    };
  }
  const calls = message.calls.map((call, position) => ({
    type: 'tool_use' as const,
    id: callId(call, all, at, position),
    name: wireName(call.name, PLAIN_NAME),
    input: call.args,
  }));
  return {
    role: 'assistant',
    content: message.text ? [{ type: 'text', text: message.text }, ...calls] : calls,
  };
}

/** The oldest versions of the server tools, which every model that has them accepts. */
function toServerTool(tool: ProviderTool): Anthropic.ToolUnion {
  return tool.type === 'web_search'
    ? { type: 'web_search_20250305', name: 'web_search', max_uses: tool.maxUses }
    : { type: 'code_execution_20250825', name: 'code_execution' };
}

function toBody(request: ModelRequest, model: string): Anthropic.MessageCreateParamsNonStreaming {
  const { messages, tools = [], providerTools = [], temperature, maxTokens = DEFAULT_MAX_TOKENS } = request;
  if (temperature !== undefined)
    throw unsupported('Anthropic', 'a temperature', 'Its API has none. Remove it.');
  const declared = tools.map(({ name, description, parameters }) => ({
    name: wireName(name, PLAIN_NAME),
    description,
    input_schema: wireParameters(parameters) as Anthropic.Tool.InputSchema,
  }));
  const all = [...declared, ...providerTools.map(toServerTool)];
  return {
    model,
    max_tokens: maxTokens,
    messages: historyFor('anthropic', messages).map(toMessage),
    tools: all.length > 0 ? all : undefined,
    ...toOutput(request),
  };
}

function readReply(
  { content, usage, stop_reason: reason, stop_details: details, model }: Anthropic.Message,
  request: ModelRequest,
): Answer {
  const cached = usage.cache_read_input_tokens ?? 0;
  const tokens = {
    input: usage.input_tokens + (usage.cache_creation_input_tokens ?? 0) + cached,
    output: usage.output_tokens,
    cached,
    searches: usage.server_tool_use?.web_search_requests ?? 0,
  };
  if (reason === 'max_tokens' || reason === 'model_context_window_exceeded')
    throw noAnswer('cut off', reason, tokens);
  const paused = reason === 'pause_turn';
  if (!paused && reason !== 'end_turn' && reason !== 'tool_use')
    throw noAnswer('other', [String(reason), details?.category].filter(Boolean).join(': '), tokens);

  const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('');
  const calls = content
    .filter((block) => block.type === 'tool_use')
    .map((block) => {
      const name = ownName(block.name, request, PLAIN_NAME);
      const tool = request.tools?.find((declared) => declared.name === name);
      return { id: block.id, name, args: ownArguments(block.input as JsonObject, tool?.parameters) };
    });
  if (!paused && calls.length === 0 && (!text || reason === 'tool_use'))
    throw noAnswer('other', 'the reply is empty', tokens);
  const sources = content
    .flatMap((block) =>
      block.type === 'web_search_tool_result' && Array.isArray(block.content) ? block.content : [],
    )
    .map(({ title, url }) => ({ title, url }));
  const native = { provider: 'anthropic', content: content as unknown as Json };
  return {
    message: { role: 'assistant', text, calls, native },
    modelVersion: model,
    tokens,
    sources,
    paused,
  };
}

export async function connect(connection: Connection): Promise<Adapter> {
  const options = await clientOptions(connection);
  const client = withoutEnvironment(() => new Anthropic(options));
  return async (request, signal) =>
    readReply(await client.messages.create(toBody(request, connection.name), callOptions(signal)), request);
}
