import { type Problem, toProblem } from '../../core/errors.ts';
import { portablePath } from '../../core/paths.ts';
import { shellQuote } from '../../core/text.ts';
import type { Skill } from '../skill.ts';
import { readDesign } from './design.ts';
import { type GeneratedFile, generatedFilesOf, STAMP_VERSION } from './stamp.ts';

function driftOf(skill: Skill, files: readonly GeneratedFile[]): Problem[] {
  const newer = files.find(({ stamp }) => stamp && stamp.version > STAMP_VERSION);
  if (newer) {
    const message = 'A newer edd generated this file.';
    return [
      { severity: 'error', code: 'GENERATED_BY_NEWER', message, file: newer.file, hint: 'Upgrade edd.' },
    ];
  }
  const { hash } = readDesign(skill.designFile);
  const behind = files.filter(({ text, stamp }) => text === undefined || (stamp && stamp.design !== hash));
  if (behind.length === 0) return [];
  const names = behind.map(({ file }) => portablePath(skill.path, file)).join(', ');
  return [
    {
      severity: 'error',
      code: 'GENERATED_OUT_OF_DATE',
      message: `Out of date with this design, or missing: ${names}.`,
      file: skill.designFile,
      hint: `Run: edd generate ${shellQuote(skill.name)}`,
    },
  ];
}

/** Errors for a design.json that cannot be read or was not regenerated. A hand-written skill has none. */
export function generatedProblems(skill: Skill): Problem[] {
  try {
    const files = generatedFilesOf(skill);
    return files.length > 0 ? driftOf(skill, files) : [];
  } catch (error) {
    return [toProblem(error)];
  }
}
