// The worker that runs skills imports this file at its start, so all that is heavy loads on first use.
import { ambientModels } from './ambient.ts';
import type { CallOptions, Model } from './model.ts';
import { GeminiRequest } from './request.ts';

async function projectModel(model: string | undefined): Promise<Model> {
  const [{ loadProject }, { openModels }] = await Promise.all([
    import('../core/project.ts'),
    import('./open.ts'),
  ]);
  const onNotice = (message: string): void => console.error(`edd: ${message}`);
  return openModels(loadProject(), { model, purpose: 'work', onNotice }).get();
}

/**
 * Makes requests to the project's model, of any provider. In a skill that edd runs, they go to the
 * run's model and count against its budget.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { GeminiClient } from 'edd-agent-tools';
 *
 * const { text, usage } = await new GeminiClient().request('Name a colour.').execute();
 * assert.ok(text.length > 0);
 * assert.equal(usage.requests, 1);
 * ```
 */
export class GeminiClient {
  readonly #model: Model;

  constructor({ model }: { model?: string } = {}) {
    let own: Promise<Model> | undefined;
    let id = model ?? 'The model';
    this.#model = {
      get id() {
        return id;
      },
      async generate(request, options) {
        let chosen = ambientModels()?.(model);
        if (!chosen) {
          own ??= projectModel(model);
          chosen = await own;
        }
        id = chosen.id;
        return chosen.generate(request, options);
      },
    };
  }

  request(prompt?: string, options?: Pick<CallOptions, 'signal'>): GeminiRequest {
    return new GeminiRequest(this.#model, prompt, options);
  }
}
