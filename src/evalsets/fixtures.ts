import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { KeyPath } from '../core/documents.ts';
import { isFile, isFolder } from '../core/files.ts';
import { isInside, portablePath, realPath } from '../core/paths.ts';
import { isSecretFile } from '../core/secrets.ts';
import { invalidAt } from '../core/validate.ts';
import { walkFiles } from '../core/walk.ts';
import type { ConversationCase, UserFunction } from './case.ts';
import { cannotRun, type Source } from './source.ts';

type Workspace = NonNullable<ConversationCase['workspace']>;

/** The folders that a fixture may not leave, and those that its path may start from. */
function placesOf({ document, skill }: Source): { homes: string[]; bases: string[] } {
  const folder = dirname(document.file);
  const outer = /^(evals|tests)$/i.test(basename(folder)) ? dirname(folder) : folder;
  const homes = [...new Set([skill?.path ?? outer, folder])];
  // A project's own evals/evals.json says "evals/files/...", wherever its skill is.
  return { homes, bases: [...homes, outer] };
}

/** The files that a case starts with. A folder stands for the files in it. */
export function resolveWorkspace(
  source: Source,
  paths: readonly string[],
  at: KeyPath,
): { workspace: Workspace; unrunnable?: string } {
  if (paths.length === 0) return { workspace: { files: [] } };
  const { homes, bases } = placesOf(source);
  const realHomes = homes.map(realPath);
  const files = new Map<string, string>();
  let unrunnable: string | undefined;
  paths.forEach((written, index) => {
    const path = written.replaceAll('\\', '/');
    const isHome = (file: string): boolean => realHomes.some((home) => isInside(home, realPath(file)));
    const outside = (): Error =>
      invalidAt(source.document, [...at, index], `"${written}" leads outside the skill.`, {
        hint: 'Copy the file into the skill or beside the evalset, and name it by a relative path.',
      });
    const candidates = bases.map((base) => resolve(base, path)).filter(isHome);
    if (isAbsolute(path) || candidates.length === 0) throw outside();
    const found = candidates.find((file) => existsSync(file));
    if (!found) {
      const message = `The fixture "${written}" does not exist.`;
      const hint = `It was looked for in ${homes.map((home) => `${portablePath(source.options.root, home)}/`).join(' and ')}.`;
      unrunnable = cannotRun(source, [...at, index], {
        code: 'FIXTURE_MISSING',
        message,
        hint,
      });
      return;
    }
    const base = bases.find((start) => resolve(start, path) === found && isInside(start, found));
    const to = base ? portablePath(base, found) : basename(found);
    if (!isFolder(found)) files.set(to, found);
    else {
      // A folder may hold what nobody meant to hand to a model: keys, and the answers.
      for (const inner of walkFiles(found, (entry) => isSecretFile(basename(entry)))) {
        const from = join(found, inner);
        if (!isHome(from)) throw outside();
        if (from !== source.document.file) files.set(to === '.' ? inner : `${to}/${inner}`, from);
      }
    }
  });
  const origins = new Set([...files.values()].map(realPath));
  if (origins.has(realPath(source.document.file))) {
    throw invalidAt(source.document, at, 'the evalset holds the answers, so it cannot be a fixture.');
  }
  if (origins.has(realPath(join(source.options.root, '.env')))) {
    throw invalidAt(source.document, at, "the project's .env holds its keys, so it cannot be a fixture.");
  }
  for (const from of files.values()) source.inputs.add(from);
  return { workspace: { files: [...files].map(([to, from]) => ({ from, to })) }, unrunnable };
}

/** Reads `module.ts` or `module.ts#name`, relative to `folder`. */
export function userFunction(folder: string, reference: string): UserFunction | undefined {
  const [, path = reference, name = 'default'] = /^(.*)#([\w$]+)$/.exec(reference) ?? [];
  const file = resolve(folder, path);
  return isFile(file) ? { file, export: name } : undefined;
}
