import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { EddError } from '../core/errors.ts';
import { isFile } from '../core/files.ts';
import { type Env, envValue, type Project } from '../core/project.ts';
import { AuthenticationError } from './failure.ts';
import type { Provider } from './ids.ts';

const SERVICES: Record<Provider, { url: string; urlVariable: string; keyVariables: string[] }> = {
  'google-gla': {
    url: 'https://generativelanguage.googleapis.com',
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    keyVariables: ['GOOGLE_API_KEY', 'GEMINI_API_KEY'],
  },
  'google-vertex': {
    url: 'https://aiplatform.googleapis.com',
    urlVariable: 'GOOGLE_VERTEX_BASE_URL',
    keyVariables: ['GOOGLE_API_KEY'],
  },
  anthropic: {
    url: 'https://api.anthropic.com',
    urlVariable: 'ANTHROPIC_BASE_URL',
    keyVariables: ['ANTHROPIC_API_KEY'],
  },
  openai: {
    url: 'https://api.openai.com/v1',
    urlVariable: 'OPENAI_BASE_URL',
    keyVariables: ['OPENAI_API_KEY'],
  },
};

export interface Endpoint {
  url: string;
  /** False when a variable redirects the provider. */
  official: boolean;
  key?: string;
  /** Vertex AI without a key. */
  cloud?: { project: string; location: string; credentialsFile: string };
  /** What to do when the service refuses the credentials. */
  keyHint: string;
}

export function endpointUrl(project: Project, provider: Provider): string {
  const { url, urlVariable } = SERVICES[provider];
  return (envValue(project, urlVariable) ?? url).trim().replace(/\/+$/, '');
}

function cloudCredentials(project: Project, sources: Env[]): Endpoint['cloud'] {
  const cloudProject = envValue(project, 'GOOGLE_CLOUD_PROJECT');
  if (!cloudProject) return undefined;
  const { shell } = project.env;
  const gcloud = shell.CLOUDSDK_CONFIG || join(shell.APPDATA || join(homedir(), '.config'), 'gcloud');
  const login = join(gcloud, 'application_default_credentials.json');
  const named = sources.map((env) => env.GOOGLE_APPLICATION_CREDENTIALS).find(Boolean);
  // A file that .env names is still the user's own, so it is as private as a key from the shell.
  const file = named ?? (isFile(login) ? login : undefined);
  if (!file || !sources.includes(shell)) return undefined;
  const location = envValue(project, 'GOOGLE_CLOUD_LOCATION') ?? 'global';
  // The SDK makes a host name of it.
  if (!/^[a-z0-9-]+$/.test(location)) {
    throw new EddError('MODEL_ENDPOINT_INVALID', `GOOGLE_CLOUD_LOCATION is not a location: "${location}".`, {
      hint: 'Write one such as global or us-central1.',
    });
  }
  return { project: cloudProject, location, credentialsFile: resolve(project.root, file) };
}

/** Where a provider's requests go, and with what credentials. Throws when there are none. */
export function resolveEndpoint(project: Project, provider: Provider, id: string): Endpoint {
  const { urlVariable, keyVariables, url: officialUrl } = SERVICES[provider];
  const { shell, file } = project.env;
  const url = endpointUrl(project, provider);
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new EddError('MODEL_ENDPOINT_INVALID', `${urlVariable} is not an http or https URL.`, {
      hint: 'Write one such as http://localhost:11434/v1.',
    });
  }
  const official = url === officialUrl;
  const setByFile = !official && !shell[urlVariable];
  const sources = setByFile ? [file] : [shell, file];

  const cloud = provider === 'google-vertex' ? cloudCredentials(project, sources) : undefined;
  if (cloud) return { url, official, cloud, keyHint: `Check ${cloud.credentialsFile} and its roles.` };

  for (const env of sources) {
    const variable = keyVariables.find((name) => env[name]?.trim());
    if (!variable) continue;
    const keyHint = `Check ${variable} in ${env === shell ? 'the shell' : '.env'}.`;
    const key = env[variable]?.trim() ?? '';
    if (/^[ -~]+$/.test(key)) return { url, official, key, keyHint };
    throw new AuthenticationError('BAD_API_KEY', `${variable} holds characters that no key has.`, keyHint);
  }

  const variable = keyVariables.at(-1);
  const orCloud =
    provider === 'google-vertex' ? ' (or GOOGLE_CLOUD_PROJECT with GOOGLE_APPLICATION_CREDENTIALS)' : '';
  const keyHint = setByFile
    ? `.env sets ${urlVariable}, and a key from the shell never goes to an endpoint from a file. Put ${variable} in .env too, or set ${urlVariable} in the shell.`
    : `Set ${variable}${orCloud} in the shell or in .env.`;
  // Local servers want no key.
  if (provider === 'openai' && !official) return { url, official, keyHint };
  throw new AuthenticationError(
    'NO_API_KEY',
    `There is no API key for ${id}.`,
    `${keyHint} Or use a local model (--model openai:<name> with OPENAI_BASE_URL), or none (--model offline).`,
  );
}
