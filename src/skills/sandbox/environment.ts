import type { Env, Project } from '../../core/project.ts';
import { isSecretName } from '../../core/secrets.ts';

const PROVIDER = /^(GOOGLE|GEMINI|ANTHROPIC|OPENAI|AZURE_OPENAI|EDD)_/i;

/** The environment of the user's own code, outside the sandbox: its own services' settings, and no model's key. */
export function withoutProviderKeys({ env }: Project): Env {
  const isKey = (name: string): boolean =>
    PROVIDER.test(name) && (isSecretName(name) || /_(HEADERS|DATABASE)$/i.test(name));
  return Object.fromEntries(Object.entries({ ...env.file, ...env.shell }).filter(([name]) => !isKey(name)));
}
