import type { Problem } from '../../core/errors.ts';
import { isFile } from '../../core/files.ts';
import { shellQuote } from '../../core/text.ts';
import { isPlaceholder } from '../../skills/design/standard.ts';
import type { Skill } from '../../skills/skill.ts';

/** What a scaffold left for its author to write. */
export function placeholderProblems(skill: Skill): Problem[] {
  const problems: Problem[] = [];
  const document = skill.documentFile ?? skill.entryFile;
  if (isPlaceholder(skill.description)) {
    const isDesigned = isFile(skill.designFile);
    problems.push({
      severity: 'error',
      code: 'PLACEHOLDER',
      message: 'The description is still a placeholder.',
      hint: `Say what the skill does and when to use it${isDesigned ? `, then run: edd generate ${shellQuote(skill.name)}` : '.'}`,
      file: isDesigned ? skill.designFile : document,
    });
  }
  if (skill.kind === 'instruction' && isPlaceholder(skill.instructions.replace(/^#.*\s*/, ''))) {
    const message = 'The instructions are still a placeholder.';
    const hint = 'Write the steps that an agent should follow.';
    problems.push({ severity: 'error', code: 'PLACEHOLDER', message, hint, file: document });
  }
  return problems;
}
