import type { OpenAI } from 'openai';
import type { Json } from '../../core/json.ts';
import { truncate } from '../../core/text.ts';
import { noAnswer } from '../failure.ts';
import type { Message, ModelRequest, Part } from '../model.ts';
import type { Answer } from './adapter.ts';
import { callId, historyFor } from './history.ts';
import { dataUrl, parseArguments, resultText } from './openai-shared.ts';
import { systemWithSchema, withItems } from './schemas.ts';
import { ownName, PLAIN_NAME, wireName } from './tool-names.ts';

const NATIVE = 'openai-responses';

type Item = OpenAI.Responses.ResponseInputItem;

function toPart(part: Part): OpenAI.Responses.ResponseInputContent {
  if ('text' in part) return { type: 'input_text', text: part.text };
  return part.mimeType.startsWith('image/')
    ? { type: 'input_image', image_url: dataUrl(part), detail: 'auto' }
    : { type: 'input_file', filename: 'file.pdf', file_data: dataUrl(part) };
}

function toItems(message: Message, at: number, all: Message[]): Item[] {
  if (message.role === 'user') return [{ role: 'user', content: message.parts.map(toPart) }];
  if (message.role === 'tool') {
    return message.results.map((result, position) => ({
      type: 'function_call_output',
      call_id: callId(result.call, all, at, position),
      output: resultText(result),
    }));
  }
  if (message.native) return message.native.content as unknown as Item[];
  const calls = message.calls.map(
    (call, position): Item => ({
      type: 'function_call',
      call_id: callId(call, all, at, position),
      name: wireName(call.name, PLAIN_NAME),
      arguments: JSON.stringify(call.args),
    }),
  );
  return message.text ? [{ role: 'assistant', content: message.text }, ...calls] : calls;
}

export function toResponsesBody(
  request: ModelRequest,
  model: string,
): OpenAI.Responses.ResponseCreateParamsNonStreaming {
  const { system, messages, tools = [], responseSchema: schema, temperature, maxTokens } = request;
  // A strict schema, which is the default for tools, has no optional property.
  const strict = false;
  const declared = tools.map(({ name, description, parameters }) => ({
    type: 'function' as const,
    name: wireName(name, PLAIN_NAME),
    description,
    parameters: withItems(parameters),
    strict,
  }));
  const format =
    schema?.type === 'object'
      ? ({ type: 'json_schema', name: 'reply', schema: withItems(schema), strict } as const)
      : undefined;
  return {
    model,
    store: false,
    instructions: (format ? system : systemWithSchema(request)) || undefined,
    input: historyFor(NATIVE, messages).flatMap(toItems),
    tools: declared.length > 0 ? declared : undefined,
    text: format && { format },
    temperature,
    max_output_tokens: maxTokens,
  };
}

export function readResponse(
  { output, usage, status, error, incomplete_details: details, model }: OpenAI.Responses.Response,
  request: ModelRequest,
): Answer {
  const tokens = {
    input: usage?.input_tokens ?? 0,
    output: usage?.output_tokens ?? 0,
    cached: usage?.input_tokens_details?.cached_tokens ?? 0,
    searches: 0,
  };
  if (details?.reason === 'max_output_tokens') throw noAnswer('cut off', details.reason, tokens);
  if (status !== 'completed')
    throw noAnswer('other', details?.reason ?? error?.message ?? `${status}`, tokens);

  const messages = output.filter((item) => item.type === 'message');
  const final = messages.filter(({ phase }) => phase === 'final_answer');
  const text = (final.length > 0 ? final : messages)
    .flatMap(({ content }) => content)
    .map((part) => {
      if (part.type === 'refusal') throw noAnswer('other', `refusal: ${truncate(part.refusal, 200)}`, tokens);
      return part.text;
    })
    .join('');
  const calls = output
    .filter((item) => item.type === 'function_call')
    .map((call) => ({
      id: call.call_id,
      name: ownName(call.name, request, PLAIN_NAME),
      args: parseArguments(call.arguments, tokens),
    }));
  if (!text && calls.length === 0) throw noAnswer('other', 'the reply is empty', tokens);
  const native = { provider: NATIVE, content: output as unknown as Json };
  return { message: { role: 'assistant', text, calls, native }, modelVersion: model, tokens };
}
