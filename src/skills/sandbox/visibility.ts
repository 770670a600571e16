// What a sandboxed process can see of the machine.
import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { isFolder } from '../../core/files.ts';
import { packagePath } from '../../core/package.ts';
import { realPath } from '../../core/paths.ts';
import { readFolder } from '../../core/walk.ts';
import { EVALSET_FOLDERS } from '../layout.ts';

/** The top-level folders that programs are installed in. All the others are hidden. */
const SYSTEM =
  /^(s?bin|lib.*|usr|etc|opt|var|dev|proc|sys|nix|gnu|snap|System|Library|Applications|private)$/;
/** What an installation keeps beside its `bin` or `shims`. Credentials, as in ~/.cargo, lie beside them too. */
const INSTALLATION = ['lib', 'lib64', 'libexec', 'pyvenv.cfg', 'pyenv.d', 'plugins', 'version', 'versions'];
/** Hidden even inside a folder that may be read. */
const NEVER_SHOWN = [...EVALSET_FOLDERS, 'evalsets', '.env'];

export function isLink(path: string): boolean {
  return existsSync(path) && lstatSync(path).isSymbolicLink();
}

function selfAndAbove(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...selfAndAbove(dirname(folder))];
}

export function hiddenPaths(projectRoot: string, readable: readonly string[]): string[] {
  const topLevel = readFolder('/').flatMap(({ name }) => (SYSTEM.test(name) ? [] : `/${name}`));
  const repository = selfAndAbove(projectRoot).find((folder) => existsSync(join(folder, '.git')));
  const own = [homedir(), tmpdir(), '/var/tmp', projectRoot, repository ?? projectRoot];
  const within = [projectRoot, ...readable].flatMap((folder) =>
    NEVER_SHOWN.map((name) => join(folder, name)),
  );
  return [...topLevel.filter((path) => !isLink(path)), ...own, ...within].filter(
    (path) => path !== '/' && existsSync(path),
  );
}

/** The folders of the PATH, with the Node that runs edd as a last resort. */
export function programFolders(): string[] {
  const folders = [...(process.env.PATH ?? '').split(delimiter), dirname(process.execPath)];
  return [...new Set(folders.filter((folder) => isAbsolute(folder) && isFolder(folder)).map(realPath))];
}

/** Interpreters that live in a hidden folder: nvm's, pyenv's, conda's, or a virtual environment. */
export function toolchainPaths(projectRoot: string): string[] {
  const folders = programFolders();
  // A virtual environment's Python is a link into the installation that it was made from.
  const pythons = folders
    .flatMap((folder) => [join(folder, 'python'), join(folder, 'python3')])
    .filter(isLink);
  const homes = pythons.flatMap((link) => [resolve(dirname(link), readlinkSync(link)), realPath(link)]);
  return [...folders, ...homes.map(dirname)]
    .filter((folder) => /^(bin|shims)$/.test(basename(folder)))
    .filter((folder) => ![realPath(homedir()), projectRoot].includes(dirname(folder)))
    .flatMap((folder) => [folder, ...INSTALLATION.map((name) => join(dirname(folder), name))])
    .concat(process.execPath)
    .filter(existsSync);
}

/** The node_modules folders in which code in `folder` finds its packages. */
export function packageFolders(folder: string): string[] {
  return selfAndAbove(folder)
    .map((above) => join(above, 'node_modules'))
    .filter(isFolder);
}

/** edd's own files and packages, the sandbox's helper among them. */
export function eddPaths(): string[] {
  const own = ['dist', 'templates', 'package.json'].map((name) => packagePath(name));
  return [...own, ...packageFolders(packagePath())];
}
