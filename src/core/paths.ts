import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { EddError } from './errors.ts';

/** `path` as seen from `base`, with forward slashes: the form that is stored and shown. */
export function portablePath(base: string, path: string): string {
  return relative(base, path).split(sep).join('/') || '.';
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Follows the links in as much of `path` as exists. */
export function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  const parent = dirname(path);
  return parent === path ? path : join(realPath(parent), basename(path));
}

/** Resolves `path` under `folder`, and refuses one that leaves it by `..`, a root or a link. */
export function resolveInside(folder: string, path: string): string {
  const resolved = resolve(folder, path);
  if (!isInside(realPath(resolve(folder)), realPath(resolved))) {
    throw new EddError('PATH_OUTSIDE', `"${path}" leads outside ${basename(folder)}/.`);
  }
  return resolved;
}
