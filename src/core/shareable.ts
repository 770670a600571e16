import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Ignore } from 'ignore';
import { memoize } from './collections.ts';
import { isFile, readBytes } from './files.ts';
import { requireLazily } from './package.ts';
import { isInside, portablePath, realPath } from './paths.ts';
import { isSecretFile } from './secrets.ts';
import { walkFiles } from './walk.ts';

const SECRET_FOLDERS = new Set(['.ssh', '.aws', '.gnupg', '.kube', '.docker', '.env']);
const NAME_THAT_NO_RULE_MEANS = '\uE000\uE000\uE000';

function parseRules(lines: string[]): Ignore {
  return requireLazily('ignore')({ allowRelativePaths: true }).add(lines);
}

/** The root of the repository that holds `folder`, or else the folder itself. */
function repositoryOf(folder: string): string {
  for (let above = folder; ; above = dirname(above)) {
    if (existsSync(join(above, '.git'))) return above;
    if (dirname(above) === above) return folder;
  }
}

/** Tells whether git would ignore a path under `root`. As in git, the nearest rule wins. */
function gitignoreUnder(root: string): (path: string, isFolder: boolean) => boolean {
  const top = repositoryOf(root);
  const rulesOf = memoize((folder: string): Ignore | undefined => {
    const file = join(folder, '.gitignore');
    if (!isFile(file)) return undefined;
    const lines = readBytes(file)
      .toString()
      .replace(/^\uFEFF/, '')
      .split(/\r?\n/);
    const rules = parseRules(lines);
    const way = portablePath(folder, root);
    if (isInside(root, folder) || !rules.ignores(`${way}/`)) return rules;
    // The caller asked for `root` by name, so the rules from above that hide all of it do not count.
    return parseRules(
      lines.filter((line) => !parseRules([line]).ignores(`${way}/${NAME_THAT_NO_RULE_MEANS}`)),
    );
  });
  return (path, isFolder) => {
    const absolute = join(root, path);
    for (let folder = dirname(absolute); ; folder = dirname(folder)) {
      const verdict = rulesOf(folder)?.test(portablePath(folder, absolute) + (isFolder ? '/' : ''));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      if (folder === top) return false;
    }
  };
}

/**
 * The files under `folder` that may be copied or sent elsewhere, as sorted relative paths.
 * Left out: what git ignores, files that usually hold credentials, and links to anything not listed.
 */
export function shareableFiles(folder: string): string[] {
  const root = realPath(resolve(folder));
  const isIgnored = gitignoreUnder(root);
  const files = walkFiles(
    root,
    (path, isFolder) =>
      (isFolder ? SECRET_FOLDERS.has(basename(path)) : isSecretFile(basename(path))) ||
      isIgnored(path, isFolder),
  );
  const listed = new Set(files);
  return files.filter((path) => listed.has(portablePath(root, realPath(join(root, path)))));
}
