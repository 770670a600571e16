import type * as z from 'zod';
import { codeOf } from '../core/errors.ts';
import { renderPrompt } from '../core/templates.ts';
import { type Models, userMessage } from '../models/model.ts';
import { generateObject } from '../models/structured.ts';

/** A model at work on a user's project. */
export interface Writer {
  models: Models;
  system?: string;
  signal?: AbortSignal;
}

/** Room for a long file, and for the thinking that some models count with it. */
const MAX_TOKENS = 16_000;
const ATTEMPTS = 3;

/** Asks `templates/prompts/authoring/<prompt>.hbs` for a value. A reply that is cut off is asked for again. */
export async function ask<S extends z.ZodType>(
  { models, system, signal }: Writer,
  prompt: string,
  data: object,
  schema: S,
): Promise<z.output<S>> {
  const question = renderPrompt(`authoring/${prompt}`, data);
  for (let attempt = 1; ; attempt++) {
    const text = attempt === 1 ? question : renderPrompt('authoring/cut-off', { question });
    const request = { system, messages: [userMessage(text)], maxTokens: MAX_TOKENS };
    try {
      return await generateObject(models.get(), request, schema, { signal });
    } catch (error) {
      if (codeOf(error) !== 'MODEL_CUT_OFF' || attempt === ATTEMPTS) throw error;
    }
  }
}
