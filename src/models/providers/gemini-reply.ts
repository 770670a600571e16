import type { GenerateContentResponse } from '@google/genai';
import type { Json, JsonObject } from '../../core/json.ts';
import { noAnswer } from '../failure.ts';
import type { ModelName } from '../ids.ts';
import type { ModelRequest } from '../model.ts';
import type { Answer } from './adapter.ts';
import { GEMINI_NAME, ownName } from './tool-names.ts';

/** Gemini reports blocked, cut-off and malformed replies with HTTP 200, and any field may be absent. */
export function readGeminiReply(
  response: GenerateContentResponse,
  request: ModelRequest,
  { provider, name: model }: ModelName,
): Answer {
  const { candidates, promptFeedback, usageMetadata: used = {}, modelVersion = model } = response;
  const { content, finishReason, finishMessage, groundingMetadata } = candidates?.[0] ?? {};
  const tokens = {
    input: (used.promptTokenCount ?? 0) + (used.toolUsePromptTokenCount ?? 0),
    output: (used.candidatesTokenCount ?? 0) + (used.thoughtsTokenCount ?? 0),
    cached: used.cachedContentTokenCount ?? 0,
    searches: groundingMetadata?.webSearchQueries?.length ?? 0,
  };
  if (promptFeedback?.blockReason)
    throw noAnswer('other', `the prompt was blocked: ${promptFeedback.blockReason}`, tokens);
  const reason: string | undefined = finishReason;
  if (reason === 'MAX_TOKENS' || reason === 'CONTINUATION') throw noAnswer('cut off', reason, tokens);
  if (reason && reason !== 'STOP')
    throw noAnswer('other', [reason, finishMessage].filter(Boolean).join(': '), tokens);

  const parts = content?.parts?.filter((part) => !part.thought) ?? [];
  const texts = parts.flatMap(({ text }) => text ?? []);
  const calls = parts.flatMap(({ functionCall }) => {
    if (!functionCall) return [];
    const { id, name, args } = functionCall;
    if (!name) throw noAnswer('other', 'a tool call has no name', tokens);
    return { ...(id && { id }), name: ownName(name, request, GEMINI_NAME), args: (args ?? {}) as JsonObject };
  });
  if (texts.length + calls.length === 0) throw noAnswer('other', 'the reply is empty', tokens);
  if (!reason) throw noAnswer('other', 'the reply is unfinished', tokens);

  const native = { provider, content: { role: 'model', ...content } as unknown as Json };
  const sources = groundingMetadata?.groundingChunks?.flatMap(({ web }) =>
    web?.uri ? { title: web.title ?? web.uri, url: web.uri } : [],
  );
  return {
    message: { role: 'assistant', text: texts.join(''), calls, native },
    modelVersion,
    tokens,
    sources,
  };
}
