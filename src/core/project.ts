import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { type Config, ConfigFile } from './config.ts';
import { readJson } from './documents.ts';
import { fileError, isFile, readText, writeAtomic } from './files.ts';
import { realPath } from './paths.ts';
import { rememberSecrets } from './secrets.ts';
import { validate } from './validate.ts';

export const STATE_FILE = 'skills_state.json';
export const CONFIG_FILE = 'edd.config.json';

export type Env = Readonly<Record<string, string | undefined>>;

/** A user's project folder and its settings. */
export interface Project {
  root: string;
  config: Config;
  /** The two sources stay apart because a key from the shell must not go to an endpoint from the file. */
  env: { shell: Env; file: Env };
}

/** The nearest folder at or above `from` that holds a state or config file, within one repository. */
function findRoot(from: string): string {
  for (let folder = from; ; folder = dirname(folder)) {
    if (existsSync(join(folder, STATE_FILE)) || existsSync(join(folder, CONFIG_FILE))) return folder;
    if (existsSync(join(folder, '.git')) || dirname(folder) === folder) return from;
  }
}

export function loadProject(from: string = process.cwd(), shell: Env = process.env): Project {
  const root = findRoot(realPath(resolve(from)));
  const configFile = join(root, CONFIG_FILE);
  const envFile = join(root, '.env');
  // A Python virtual environment is often a folder named .env.
  const file = isFile(envFile) ? (parseEnv(readText(envFile)) as Env) : {};
  rememberSecrets(shell);
  rememberSecrets(file);
  return {
    root,
    config: existsSync(configFile) ? validate(ConfigFile, readJson(configFile)) : {},
    env: { shell, file },
  };
}

/** A variable from the shell, or else from `.env`. An empty one counts as unset. */
export function envValue(project: Project, name: string): string | undefined {
  return project.env.shell[name] || project.env.file[name] || undefined;
}

/** A folder under `.edd/`, created on demand. `.edd/` keeps itself out of git. */
export function dataDir(project: Pick<Project, 'root'>, ...parts: string[]): string {
  const folder = join(project.root, '.edd', ...parts);
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw fileError('write', folder, error);
  }
  const ignore = join(project.root, '.edd', '.gitignore');
  if (!existsSync(ignore)) writeAtomic(ignore, '*\n', { durable: false });
  return folder;
}
