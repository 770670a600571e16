import type { Problem } from '../../core/errors.ts';
import { shellQuote } from '../../core/text.ts';
import type { Inspection } from '../../skills/design/drift.ts';
import type { Skill } from '../../skills/skill.ts';

/** Generated files that are behind their design, or were edited by hand. */
export function generatedFileProblems(skill: Skill, { design, files, problems }: Inspection): Problem[] {
  if (!design || problems.length > 0) return problems;
  const { name, description } = design;
  const hint = `Move the change to design.json or logic.ts, then run: edd generate ${shellQuote(skill.name)} --force`;
  return files.flatMap(({ file, stamp }): Problem[] => {
    if (file === skill.documentFile && (skill.name !== name || skill.description !== description)) {
      const message = 'The name or description differs from design.json, so clients would be shown two.';
      return [{ severity: 'error', code: 'DESIGN_MISMATCH', message, hint, file }];
    }
    if (stamp && !stamp.isEdited()) return [];
    return [
      {
        severity: 'warning',
        code: 'GENERATED_EDITED',
        message: 'Generated text was edited by hand.',
        hint,
        file,
      },
    ];
  });
}
