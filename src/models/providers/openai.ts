import { OpenAI } from 'openai';
import { isRecord, type JsonObject } from '../../core/json.ts';
import { truncate } from '../../core/text.ts';
import { noAnswer, type Tokens, unsupported } from '../failure.ts';
import type { Message, ModelRequest, Part } from '../model.ts';
import { type Adapter, type Answer, type Connection, withoutEnvironment } from './adapter.ts';
import { callOptions, clientOptions } from './stainless.ts';
import { callId, ownName, PLAIN_NAME, wireName } from './tool-names.ts';

const PROVIDER = 'An OpenAI-compatible server';

function toPart(part: Part): OpenAI.ChatCompletionContentPart {
  if ('text' in part) return { type: 'text', text: part.text };
  const url = `data:${part.mimeType};base64,${part.data}`;
  if (part.mimeType.startsWith('image/')) return { type: 'image_url', image_url: { url } };
  if (part.mimeType === 'application/pdf')
    return { type: 'file', file: { filename: 'file.pdf', file_data: url } };
  throw unsupported(PROVIDER, `an attachment of type ${part.mimeType}`, 'Use a Gemini model.');
}

function toMessages(message: Message, at: number, all: Message[]): OpenAI.ChatCompletionMessageParam[] {
  if (message.role === 'user') {
    const content = message.parts.map(toPart);
    // Some local servers take nothing but a string.
    return [
      {
        role: 'user',
        content: content.length === 1 && content[0]?.type === 'text' ? content[0].text : content,
      },
    ];
  }
  if (message.role === 'tool') {
    return message.results.map(({ call, text, ok }, position) => ({
      role: 'tool',
      tool_call_id: callId(call, all, at, position),
      content: ok ? text : JSON.stringify({ error: text }),
    }));
  }
  const calls = message.calls.map((call, position) => ({
    id: callId(call, all, at, position),
    type: 'function' as const,
    function: { name: wireName(call.name, PLAIN_NAME), arguments: JSON.stringify(call.args) },
  }));
  return [{ role: 'assistant', content: message.text, tool_calls: calls.length > 0 ? calls : undefined }];
}

function toBody(
  request: ModelRequest,
  { name, endpoint }: Connection,
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const { system, messages, tools, providerTools, responseSchema, temperature, maxTokens } = request;
  if (providerTools?.[0])
    throw unsupported(PROVIDER, providerTools[0].type, 'Use a Gemini or an anthropic: model.');
  // OpenAI's own models refuse the old name, and Ollama ignores the new one.
  const isOpenAis = endpoint.official || /^(gpt-\d|o\d)/.test(name);
  const declared = tools?.map(({ name, description, parameters }) => ({
    type: 'function' as const,
    function: { name: wireName(name, PLAIN_NAME), description, parameters },
  }));
  return {
    model: name,
    messages: [
      ...(system ? [{ role: 'system' as const, content: system }] : []),
      ...messages.flatMap(toMessages),
    ],
    tools: declared?.length ? declared : undefined,
    response_format: responseSchema && {
      type: 'json_schema',
      json_schema: { name: 'reply', schema: responseSchema },
    },
    temperature,
    [isOpenAis ? 'max_completion_tokens' : 'max_tokens']: maxTokens,
  };
}

function parseArguments(text: string, tokens: Tokens): JsonObject {
  try {
    const args = JSON.parse(text || '{}');
    if (isRecord(args)) return args as JsonObject;
  } catch {
    // Reported below.
  }
  throw noAnswer('other', `a tool call's arguments are malformed: ${truncate(text, 100)}`, tokens);
}

function readReply(
  { choices, usage, model }: OpenAI.ChatCompletion,
  request: ModelRequest,
  asked: string,
): Answer {
  const tokens = {
    input: usage?.prompt_tokens ?? 0,
    output: usage?.completion_tokens ?? 0,
    cached: usage?.prompt_tokens_details?.cached_tokens ?? 0,
    searches: 0,
  };
  if (!choices[0]) throw noAnswer('other', 'the reply is empty', tokens);
  const { message, finish_reason: reason } = choices[0];
  if (reason === 'length') throw noAnswer('cut off', reason, tokens);
  if (message.refusal) throw noAnswer('other', `refusal: ${truncate(message.refusal, 200)}`, tokens);
  if (reason !== 'stop' && reason !== 'tool_calls') throw noAnswer('other', String(reason), tokens);

  // Open models put their thoughts first, where the server does not split them off.
  const text = (message.content ?? '').replace(/^\s*<think>.*?(<\/think>\s*|$)/s, '');
  const calls = (message.tool_calls ?? []).map((call) => {
    const { name, arguments: args } = (call as OpenAI.ChatCompletionMessageFunctionToolCall).function;
    return {
      ...(call.id && { id: call.id }),
      name: ownName(name, request, PLAIN_NAME),
      args: parseArguments(args, tokens),
    };
  });
  if (calls.length === 0) {
    if (!text) throw noAnswer('other', 'the reply is empty', tokens);
    // It meant to call a tool, so this is not a reply that calls none.
    if (reason === 'tool_calls' || (request.tools?.length && text.includes('<tool_call>'))) {
      throw noAnswer('other', `the server could not parse its tool call: ${truncate(text, 100)}`, tokens);
    }
  }
  return { message: { role: 'assistant', text, calls }, modelVersion: model || asked, tokens };
}

export async function connect(connection: Connection): Promise<Adapter> {
  const options = await clientOptions(connection);
  const client = withoutEnvironment(() => new OpenAI(options));
  return async (request, signal) =>
    readReply(
      await client.chat.completions.create(toBody(request, connection), callOptions(signal)),
      request,
      connection.name,
    );
}
