import { basename } from 'node:path';
import { type Problem, toProblem } from '../../core/errors.ts';
import { readBytes } from '../../core/files.ts';
import { nearest } from '../../core/text.ts';
import { lengthFault, nameFault, suggestName } from '../../skills/design/standard.ts';
import type { Skill } from '../../skills/skill.ts';
import { type Field, readStrictFrontmatter } from './frontmatter.ts';

type Finding = Pick<Problem, 'code' | 'message' | 'hint' | 'line'> & Partial<Pick<Problem, 'severity'>>;

const FIELDS = ['name', 'description', 'license', 'allowed-tools', 'metadata', 'compatibility'];
const DOCUMENT_NAMES = ['SKILL.md', 'skill.md'];

function unknownFields(fields: Map<string, Field>): Finding[] {
  const unused = FIELDS.filter((name) => !fields.has(name));
  return [...fields]
    .filter(([key]) => !FIELDS.includes(key))
    .map(([key, { line }]) => {
      const meant = nearest(key, unused);
      const move = fields.has('metadata') ? 'Move it under "metadata:"' : 'Put a line "metadata:" above it';
      return {
        code: 'UNKNOWN_FIELD',
        message: `"${key}" is not a field of the Agent Skills standard.`,
        line,
        hint: meant
          ? `Did you mean "${meant}"?`
          : `${move} and indent it by two spaces. A client that acts on "${key}" may not read it there.`,
      };
    });
}

function nameFindings({ text, line }: Field, folder: string): Finding[] {
  const name = text?.trim();
  if (!name) return [];
  const fault = nameFault(name);
  if (fault) {
    const hint = `Name both the skill and its folder "${suggestName(nameFault(folder) ? name : folder)}".`;
    return [{ code: 'INVALID_NAME', message: `The name "${name}" ${fault}.`, line, hint }];
  }
  if (name.normalize('NFKC') === folder.normalize('NFKC')) return [];
  const message = `The name "${name}" differs from that of its folder, "${folder}".`;
  return [
    { code: 'NAME_MISMATCH', message, line, hint: `Rename the folder to "${name}", or change the name.` },
  ];
}

function textFindings(key: 'name' | 'description' | 'compatibility', field: Field | undefined): Finding[] {
  const line = field?.line ?? 1;
  if (field && field.text === undefined) {
    return [
      {
        code: 'INVALID_FIELD',
        message: `"${key}" must be text.`,
        line,
        hint: 'Write it on one line, in quotes.',
      },
    ];
  }
  const text = field?.text ?? '';
  if (!text.trim() && key !== 'compatibility') {
    const hint = `Add a line "${key}: ..." to the frontmatter.`;
    return [{ code: 'MISSING_FIELD', message: `The skill has no ${key}.`, line, hint }];
  }
  const fault = key !== 'name' && lengthFault(key, text);
  if (!fault) return [];
  return [{ code: 'FIELD_TOO_LONG', message: `"${key}" ${fault}.`, line, hint: 'Move detail to the body.' }];
}

/** Editors add one unseen, so it changes no verdict. */
function byteOrderMark(file: string): Finding[] {
  if (!readBytes(file).toString().startsWith('\uFEFF')) return [];
  const message =
    "The file starts with a byte-order mark, which the standard's validator and some clients refuse.";
  return [
    { severity: 'warning', code: 'BYTE_ORDER_MARK', message, hint: 'Save it as UTF-8 without BOM.', line: 1 },
  ];
}

/** Errors where the Agent Skills validator refuses a SKILL.md. A skill with none gets a warning. */
export function standardProblems(skill: Skill): Problem[] {
  const file = skill.documentFile;
  if (!file) {
    const message = 'There is no SKILL.md, so clients that read skill folders will not see this skill.';
    const hint = 'Add one, with the name and description in its frontmatter.';
    return [{ severity: 'warning', code: 'NO_SKILL_MD', message, hint, file: skill.path }];
  }
  if (!DOCUMENT_NAMES.includes(basename(file))) {
    const message = 'Clients will not find a file that is spelt this way.';
    return [{ severity: 'error', code: 'DOCUMENT_NAME', message, hint: 'Rename it to SKILL.md.', file }];
  }
  try {
    const fields = readStrictFrontmatter(file);
    return [
      ...textFindings('name', fields.get('name')),
      ...nameFindings(fields.get('name') ?? { line: 1 }, basename(skill.path)),
      ...textFindings('description', fields.get('description')),
      ...textFindings('compatibility', fields.get('compatibility')),
      ...unknownFields(fields),
      ...byteOrderMark(file),
    ].map((finding) => ({ severity: 'error', ...finding, file }));
  } catch (error) {
    return [toProblem(error)];
  }
}
