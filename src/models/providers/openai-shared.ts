// What OpenAI's two APIs have in common.
import type { EddError } from '../../core/errors.ts';
import { isRecord, type JsonObject } from '../../core/json.ts';
import { truncate } from '../../core/text.ts';
import { noAnswer, type Tokens, unsupported } from '../failure.ts';
import type { ToolResult } from '../model.ts';

export function openAiLacks(setting: string, hint: string): EddError {
  return unsupported('An OpenAI-compatible server', setting, hint);
}

/** It takes images and PDFs. */
export function dataUrl({ mimeType, data }: { mimeType: string; data: string }): string {
  if (mimeType.startsWith('image/') || mimeType === 'application/pdf')
    return `data:${mimeType};base64,${data}`;
  throw openAiLacks(`an attachment of type ${mimeType}`, 'Use a Gemini model.');
}

/** A result has no field that marks a failure. */
export function resultText({ text, ok }: ToolResult): string {
  return ok ? text : JSON.stringify({ error: text });
}

export function parseArguments(text: string, tokens: Tokens): JsonObject {
  try {
    const args = JSON.parse(text || '{}');
    if (isRecord(args)) return args as JsonObject;
  } catch {
    // Reported below.
  }
  throw noAnswer('other', `a tool call's arguments are malformed: ${truncate(text, 100)}`, tokens);
}
