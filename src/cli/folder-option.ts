import { InvalidArgumentError } from 'commander';
import { isFolder } from '../core/files.ts';

export function existingFolder(path: string): string {
  if (!isFolder(path)) throw new InvalidArgumentError('There is no such folder.');
  return path;
}
