import type * as z from 'zod';
import type { Usage } from '../core/usage.ts';
import { GeminiContentBuilder } from './content.ts';
import type { CallOptions, Model, ModelRequest } from './model.ts';

export interface GeminiResponse {
  text: string;
  usage: Usage;
  /** The model that really answered, as the provider names it. */
  modelVersion: string;
}

/**
 * One chainable request, from `GeminiClient.request` or a skill's `context.request`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { GeminiClient } from 'edd-agent-tools';
 * import * as z from 'zod';
 *
 * const review = await new GeminiClient()
 *   .request('Review this skill.')
 *   .system('Be brief.')
 *   .addDir('skills/slugify')
 *   .execute(z.object({ score: z.int().min(1).max(5) }));
 * assert.ok(review.score >= 1);
 * ```
 */
export class GeminiRequest extends GeminiContentBuilder {
  readonly #model: Model;
  readonly #options: CallOptions;
  readonly #settings: Omit<ModelRequest, 'messages'> = {};

  constructor(model: Model, prompt?: string, options: CallOptions = {}) {
    super(prompt);
    this.#model = model;
    this.#options = options;
  }

  system(instruction: string): this {
    this.#settings.system = instruction;
    return this;
  }

  temperature(temperature: number): this {
    this.#settings.temperature = temperature;
    return this;
  }

  /** A reply that reaches this length is an error, never a shortened answer. */
  maxTokens(maxTokens: number): this {
    this.#settings.maxTokens = maxTokens;
    return this;
  }

  /** Sends the request. With a Zod schema, it resolves to a validated value of that schema. */
  execute(): Promise<GeminiResponse>;
  execute<S extends z.ZodType>(schema: S): Promise<z.output<S>>;
  async execute(schema?: z.ZodType): Promise<unknown> {
    const request: ModelRequest = {
      ...this.#settings,
      messages: [{ role: 'user', parts: await this.build() }],
    };
    if (schema) {
      const { generateObject } = await import('./structured.ts');
      return generateObject(this.#model, request, schema, this.#options);
    }
    const { message, usage, modelVersion } = await this.#model.generate(request, this.#options);
    return { text: message.text, usage, modelVersion };
  }
}
