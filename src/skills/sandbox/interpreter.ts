import { extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { EddError } from '../../core/errors.ts';
import type { Project } from '../../core/project.ts';
import { compile } from '../host/compile.ts';

const INTERPRETERS: Record<string, string> = {
  '.py': process.platform === 'win32' ? 'python' : 'python3',
  '.sh': 'bash',
  '.bash': 'bash',
  '.js': process.execPath,
  '.mjs': process.execPath,
  '.cjs': process.execPath,
  '.rb': 'ruby',
  '.pl': 'perl',
};

export interface Interpreter {
  /** What goes before the script's path. Nothing, for a file that must be executable itself. */
  argv: string[];
  /** The compiled form of a TypeScript file. */
  module?: string;
}

/** How a script is run, by its extension. */
export async function interpreterOf(file: string, project: Project): Promise<Interpreter> {
  const extension = extname(file).toLowerCase();
  const program = INTERPRETERS[extension];
  if (!/^\.[cm]?ts$/.test(extension)) return { argv: program ? [program] : [] };
  const { module } = await compile(file, project);
  // Imported rather than run, so that process.argv[1] is the script, which many compare with their own path.
  const load = `import(${JSON.stringify(pathToFileURL(module).href)})`;
  return { argv: [process.execPath, '-e', load, '--'], module };
}

/** A machine that lacks an interpreter says nothing about the skill. */
export function missingInterpreter(program: string, script: string): EddError {
  return new EddError('NO_INTERPRETER', `${script} cannot be run, because ${program} cannot be started.`, {
    incomplete: true,
    hint: 'Install it and put it on the PATH. A script with no known extension must be executable.',
  });
}
