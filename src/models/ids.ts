import { EddError } from '../core/errors.ts';
import { envValue, type Project } from '../core/project.ts';

export const DEFAULT_MODEL = 'gemini-4-hydrogen';
export const OFFLINE = 'offline';

const PROVIDERS = ['google-gla', 'google-vertex', 'anthropic', 'openai'] as const;
export type Provider = (typeof PROVIDERS)[number];

export interface ModelName {
  provider: Provider;
  /** As the provider knows it. */
  name: string;
}

/** The id of the model that a command uses, given its `--model`. */
export function chosenModelId(project: Project, flag?: string): string {
  return (flag || envValue(project, 'EDD_MODEL') || project.config.model || DEFAULT_MODEL).trim();
}

export function parseModelId(id: string): ModelName {
  const colon = id.indexOf(':');
  const prefix = colon < 0 ? 'google-gla' : id.slice(0, colon).toLowerCase();
  const provider = PROVIDERS.find((known) => known === prefix);
  const name = id.slice(colon + 1);
  const lacksPrefix = colon < 0 && /^(claude|gpt)-/.test(name);
  // Google puts the name in the URL's path.
  const validName = prefix.startsWith('google') ? /^[\w@-]+(?:[./][\w@-]+)*$/ : /^\S/;
  if (provider && !lacksPrefix && validName.test(name)) return { provider, name };
  throw new EddError('MODEL_ID_INVALID', `"${id}" is not a model id.`, {
    hint: `Write a Gemini model's name, ${PROVIDERS.map((known) => `${known}:<name>`).join(', ')} or ${OFFLINE}.`,
  });
}
