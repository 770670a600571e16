import { type Problem, toProblem } from '../../core/errors.ts';
import { portablePath } from '../../core/paths.ts';
import { shellQuote } from '../../core/text.ts';
import type { Skill } from '../skill.ts';
import { type Design, readDesign } from './design.ts';
import { type GeneratedFile, generatedFilesOf } from './stamp.ts';

/** A skill's generated files beside its design. `design` is absent if it is hand-written or unreadable. */
export interface Inspection {
  design?: Design;
  files: GeneratedFile[];
  problems: Problem[];
}

function driftOf(skill: Skill, files: readonly GeneratedFile[], { hash }: Design): Problem[] {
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

export function inspectGenerated(skill: Skill): Inspection {
  try {
    const files = generatedFilesOf(skill);
    if (files.length === 0) return { files, problems: [] };
    const design = readDesign(skill.designFile);
    return { design, files, problems: driftOf(skill, files, design) };
  } catch (error) {
    return { files: [], problems: [toProblem(error)] };
  }
}

/** Errors for a design.json that cannot be read or was not regenerated. A hand-written skill has none. */
export function generatedProblems(skill: Skill): Problem[] {
  return inspectGenerated(skill).problems;
}
