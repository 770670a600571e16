import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { EddError } from '../core/errors.ts';
import { fileError, isFile, isFolder } from '../core/files.ts';

/** Refuses a path that a report cannot go to, so that it is found before a run is paid for. */
export function checkWritable(file: string): void {
  const refuse = (why: string): EddError =>
    new EddError('BAD_REPORT_FILE', `A report cannot be written to "${file}": ${why}.`, {
      hint: 'Name another file.',
    });
  if (/(^|[\\/])$/.test(file) || (existsSync(file) && !isFile(file)))
    throw refuse('it is not a regular file');
  let folder = dirname(resolve(file));
  while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder);
  if (!isFolder(folder)) throw refuse('part of its path is not a folder');
  try {
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw fileError('write', file, error);
  }
}
