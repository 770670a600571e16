import { statSync } from 'node:fs';
import { join } from 'node:path';
import { lineAt } from '../../core/documents.ts';
import type { Problem } from '../../core/errors.ts';
import { readBytes } from '../../core/files.ts';
import { findSecrets } from '../../core/secrets.ts';
import { walkFiles } from '../../core/walk.ts';
import { ownFiles } from '../../skills/fingerprint.ts';
import type { Skill } from '../../skills/skill.ts';

const MAX_SCANNED_BYTES = 16 * 2 ** 20;
const MAX_FINDINGS_A_FILE = 20;

/** Credentials in a skill's folder, named by kind and place only. An error if agents would get the file. */
export function secretProblems(skill: Skill): Problem[] {
  let shared: Set<string> | undefined;
  return walkFiles(skill.path).flatMap((path) => {
    const file = join(skill.path, path);
    if (file === join(skill.project.root, '.env')) return [];
    if (statSync(file).size > MAX_SCANNED_BYTES) return [];
    const text = readBytes(file).toString('latin1');
    return findSecrets(text)
      .slice(0, MAX_FINDINGS_A_FILE)
      .map(({ kind, index }): Problem => {
        shared ??= new Set(ownFiles(skill));
        const isShared = shared.has(path);
        return {
          severity: isShared ? 'error' : 'warning',
          code: 'SECRET',
          message: `This looks like a secret (${kind}).`,
          hint: isShared
            ? 'Remove it and revoke it: everyone who gets the skill gets this file.'
            : 'edd does not share this file, but a copy of the folder would. Move the secret out of it.',
          file,
          line: lineAt(text, index),
        };
      });
  });
}
