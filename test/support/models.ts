import { loadProject } from '../../src/core/project.ts';
import { type Model, type ModelOptions, type ModelRequest, userMessage } from '../../src/models/model.ts';
import { openModels } from '../../src/models/open.ts';
import type { ModelServerOptions } from './model-server/index.ts';
import { modelServer } from './model-server/vitest.ts';
import { type Files, tempProject } from './project.ts';

/** A model server and a project, with the models of one command. `open` gives those of another. */
export async function servedModels(
  serverOptions?: ModelServerOptions,
  options: Partial<ModelOptions> = {},
  files: Files = {},
) {
  const server = await modelServer(serverOptions);
  const project = tempProject(files);
  const open = (more: Partial<ModelOptions> = {}, env: Record<string, string> = server.env) =>
    openModels(loadProject(project.root, env), { purpose: 'eval', ...options, ...more });
  const models = open();
  return { server, project, open, models, model: models.get() };
}

export function asking(text: string, rest: Partial<ModelRequest> = {}): ModelRequest {
  return { messages: [userMessage(text)], ...rest };
}

/** Sends `count` different requests at once. Each gives 'ok', or its error's code. */
export const many = (model: Model, count: number) =>
  Promise.all(
    Array.from({ length: count }, (_, n) =>
      model.generate(asking(`${n}`)).then(
        () => 'ok',
        (error) => error.code,
      ),
    ),
  );
