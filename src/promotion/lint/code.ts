import { basename } from 'node:path';
import { codeOf, type Problem, toProblem } from '../../core/errors.ts';
import { isFile, readText } from '../../core/files.ts';
import { nearest } from '../../core/text.ts';
import type { SkillMetadata } from '../../skills/contract.ts';
import { compileSkill } from '../../skills/runner.ts';
import type { Skill } from '../../skills/skill.ts';
import { staticMetadata } from '../../skills/static-metadata.ts';

const METADATA_KEYS: (keyof SkillMetadata)[] = [
  'name',
  'description',
  'executionType',
  'outputMode',
  'sideEffects',
  'dependencies',
];

/** What a hand-written `SKILL_METADATA` says that edd would not hear. */
export function metadataProblems(skill: Skill): Problem[] {
  if (skill.kind !== 'function' || isFile(skill.designFile)) return [];
  const file = skill.entryFile;
  const metadata = staticMetadata(readText(file));
  const unused = METADATA_KEYS.filter((key) => !(key in metadata));
  const problems = Object.keys(metadata).flatMap((key): Problem[] => {
    const meant = !METADATA_KEYS.some((known) => known === key) && nearest(key, unused);
    const message = `SKILL_METADATA has the unknown key "${key}".`;
    return meant
      ? [{ severity: 'error', code: 'METADATA_KEY', message, hint: `Did you mean "${meant}"?`, file }]
      : [];
  });
  const [name, source] = skill.documentFile ? [skill.name, 'SKILL.md'] : [basename(skill.path), 'its folder'];
  if (typeof metadata.name === 'string' && metadata.name !== name) {
    const message = `SKILL_METADATA names the skill "${metadata.name}", and ${source} names it "${name}".`;
    problems.push({
      severity: 'warning',
      code: 'METADATA_NAME',
      message,
      hint: 'Use one name for both.',
      file,
    });
  }
  return problems;
}

/** Syntax errors, and imports that lead nowhere. Compiling runs none of the code. */
export async function compileProblems(skills: readonly Skill[]): Promise<Problem[]> {
  const functions = skills.filter(({ kind }) => kind === 'function');
  const found = await Promise.all(
    functions.map((skill) =>
      compileSkill(skill).then(
        () => [],
        // A read-only checkout is no fault of the skill's.
        (error: unknown) => (codeOf(error) === 'FILE_UNWRITABLE' ? [] : [toProblem(error)]),
      ),
    ),
  );
  return found.flat();
}
