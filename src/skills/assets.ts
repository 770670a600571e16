import { join } from 'node:path';
import { readText } from '../core/files.ts';
import { resolveInside } from '../core/paths.ts';

/** Reads a file under a skill's `assets/`. A name that leaves that folder, or the skill, is refused. */
export function readAsset(skillPath: string, name: string): string {
  resolveInside(skillPath, 'assets');
  return readText(resolveInside(join(skillPath, 'assets'), name));
}
