import type { OpenAI } from 'openai';
import type { Json, JsonObject } from '../../core/json.ts';
import { truncate } from '../../core/text.ts';
import { noAnswer } from '../failure.ts';
import type { Message, ModelRequest, Part } from '../model.ts';
import type { Answer } from './adapter.ts';
import { callId, historyFor } from './history.ts';
import { dataUrl, parseArguments, resultText } from './openai-shared.ts';
import { forGrammar, systemWithSchema, withItems } from './schemas.ts';
import { ownName, PLAIN_NAME, wireName } from './tool-names.ts';

const NATIVE = 'openai-chat';
const OPENAIS_OWN = /^(gpt-\d|o\d)/;

/** Thoughts and their signatures, which DeepSeek, OpenRouter and Gemini each want back with a tool call. */
interface Echo {
  reasoning_content?: Json;
  reasoning_details?: Json;
  tool_calls?: { extra_content?: Json }[];
}

function toPart(part: Part): OpenAI.ChatCompletionContentPart {
  if ('text' in part) return { type: 'text', text: part.text };
  return part.mimeType.startsWith('image/')
    ? { type: 'image_url', image_url: { url: dataUrl(part) } }
    : { type: 'file', file: { filename: 'file.pdf', file_data: dataUrl(part) } };
}

function echoOf({ reasoning_content, reasoning_details, tool_calls }: Echo): JsonObject {
  if (!tool_calls?.length) return {};
  const echo: Echo = {
    reasoning_content: reasoning_content ?? undefined,
    reasoning_details: reasoning_details ?? undefined,
    tool_calls: tool_calls.map(({ extra_content }) => ({ extra_content })),
  };
  return echo as JsonObject;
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
    return message.results.map((result, position) => ({
      role: 'tool',
      tool_call_id: callId(result.call, all, at, position),
      content: resultText(result),
    }));
  }
  const echo = (message.native?.content ?? {}) as Echo;
  const calls = message.calls.map((call, position) => ({
    ...echo.tool_calls?.[position],
    id: callId(call, all, at, position),
    type: 'function' as const,
    function: { name: wireName(call.name, PLAIN_NAME), arguments: JSON.stringify(call.args) },
  }));
  return [
    { ...echo, role: 'assistant', content: message.text, tool_calls: calls.length > 0 ? calls : undefined },
  ];
}

export function toChatBody(
  request: ModelRequest,
  model: string,
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const { messages, tools = [], responseSchema: schema, temperature, maxTokens } = request;
  const isOpenAis = OPENAIS_OWN.test(model);
  const adapt = isOpenAis ? withItems : forGrammar;
  const declared = tools.map(({ name, description, parameters }) => ({
    type: 'function' as const,
    function: { name: wireName(name, PLAIN_NAME), description, parameters: adapt(parameters) },
  }));
  const format =
    schema?.type === 'object'
      ? ({ type: 'json_schema', json_schema: { name: 'reply', schema: adapt(schema) } } as const)
      : undefined;
  // A local server enforces the schema, but does not show it to the model.
  const system = isOpenAis && format ? request.system : systemWithSchema(request);
  return {
    model,
    messages: [
      ...(system ? [{ role: 'system' as const, content: system }] : []),
      ...historyFor(NATIVE, messages).flatMap(toMessages),
    ],
    tools: declared.length > 0 ? declared : undefined,
    response_format: format,
    temperature,
    // OpenAI's own models refuse the old name, and Ollama ignores the new one.
    [isOpenAis ? 'max_completion_tokens' : 'max_tokens']: maxTokens,
  };
}

export function readChatReply(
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
  const native = { provider: NATIVE, content: echoOf(message as Echo) };
  return { message: { role: 'assistant', text, calls, native }, modelVersion: model || asked, tokens };
}
