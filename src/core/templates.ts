import { readText } from './files.ts';
import { packagePath, requireLazily } from './package.ts';

type Engine = typeof import('handlebars');

let engine: Engine | undefined;
const compiled = new Map<string, (data: object) => string>();

/** JSON cannot be closed from inside a string, and with `<` escaped neither can a tag around it. */
function asData(value: unknown): string {
  return JSON.stringify(value ?? null, null, 1).replaceAll('<', '\\u003c');
}

function createEngine(): Engine {
  const created = (requireLazily('handlebars') as Engine).create();
  created.registerHelper('json', (value: unknown) => JSON.stringify(value ?? null));
  created.registerHelper('data', asData);
  return created;
}

/**
 * Renders `templates/<name>.hbs`. Nothing is escaped, so users' text goes through a helper:
 * `{{json value}}` in generated code, and `{{data value}}` for material that a model must not obey.
 */
export function renderTemplate(name: string, data: object = {}): string {
  let template = compiled.get(name);
  if (!template) {
    engine ??= createEngine();
    template = engine.compile(readText(packagePath('templates', `${name}.hbs`)), { noEscape: true });
    compiled.set(name, template);
  }
  return template(data);
}

/** Renders `templates/prompts/<name>.hbs`. */
export function renderPrompt(name: string, data: object = {}): string {
  return renderTemplate(`prompts/${name}`, data).trim();
}
