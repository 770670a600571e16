import { join } from 'node:path';
import { type Problem, toProblem } from '../core/errors.ts';
import { isFile, isFolder } from '../core/files.ts';
import { isLitter, readFolder } from '../core/walk.ts';
import { LAYOUT, MOUNT_MARKER } from './layout.ts';
import { exportsContract } from './read-skill.ts';

/** How far below a search path skills are looked for. */
const MAX_DEPTH = 5;

/**
 * The skill folders at and below a search path, by name. The project's root holds much that is no skill,
 * so it is searched one level deep, and a lone scripts/index.ts counts there only if it exports the contract.
 */
export function findSkillFolders(searchPath: string, isRoot: boolean, problems: Problem[]): string[] {
  const found: string[] = [];
  const visit = (folder: string, depth: number): void => {
    const entries = readFolder(folder);
    const names = entries.map(({ name }) => name);
    if (names.includes(MOUNT_MARKER)) return;
    const isSkill =
      names.some((name) => name.toLowerCase() === 'skill.md') ||
      (names.includes('scripts') && (isRoot ? exportsContract(folder) : isFile(join(folder, LAYOUT.entry))));
    if (isSkill) found.push(folder);
    if (isSkill || depth === (isRoot ? 1 : MAX_DEPTH)) return;
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (isLitter(entry.name) || !(entry.isDirectory() || (entry.isSymbolicLink() && isFolder(path))))
        continue;
      try {
        visit(path, depth + 1);
      } catch (error) {
        problems.push({ ...toProblem(error), severity: 'warning' });
      }
    }
  };
  visit(searchPath, 0);
  return found.sort();
}
