import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Problem } from '../../core/errors.ts';
import { walkFiles } from '../../core/walk.ts';
import { liesIn, ownFiles } from '../../skills/fingerprint.ts';
import type { Skill } from '../../skills/skill.ts';

const MAX_FINDINGS = 5;

/** Assets and links that work on this machine, but that neither promotion nor agents get. */
export function leftOutProblems(skill: Skill): Problem[] {
  const suspects: string[] = [];
  walkFiles(skill.path, (path, isFolder) => {
    const file = join(skill.path, path);
    if (!isFolder && (path.startsWith('assets/') || lstatSync(file).isSymbolicLink())) suspects.push(path);
    return !liesIn(skill, file);
  });
  const shared = new Set(suspects.length > 0 ? ownFiles(skill) : []);
  return suspects
    .filter((path) => !shared.has(path) && liesIn(skill, join(skill.path, path)))
    .slice(0, MAX_FINDINGS)
    .map((path) => ({
      severity: 'warning',
      code: 'LEFT_OUT',
      message:
        'A promoted skill does not have this: git ignores it, it is named like a credential, or it is a link that leads outside.',
      file: join(skill.path, path),
    }));
}
