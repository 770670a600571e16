import { isDeepStrictEqual } from 'node:util';
import { EddError } from '../../core/errors.ts';
import { parseSkillDocument } from '../frontmatter.ts';

/** Text that every YAML reader takes as text without quotes. */
const PLAIN = /^(?!(?:true|false|null|yes|no|on|off|y|n)$)[a-z](?:-?[a-z\d])*$/;
/** YAML forbids these raw, and some clients end the frontmatter at the first `---`, even inside a value. */
const NEEDS_ESCAPE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|(?<=--)-/g;

function yamlText(text: string): string {
  const escaped = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return PLAIN.test(text) ? text : JSON.stringify(text).replace(NEEDS_ESCAPE, escaped);
}

/** Works on lines, not on parsed YAML, so that comments and layout stay and an invalid value can be replaced. */
function withField(frontmatter: string, key: string, text: string): string {
  const line = `${key}: ${yamlText(text)}`;
  const entry = new RegExp(`(?<=\\n)["']?${key}["']? *:[^\\n]*(?:\\n+[ \\t][^\\n]*)*`);
  return entry.test(frontmatter) ? frontmatter.replace(entry, () => line) : `${frontmatter}\n${line}`;
}

/** Sets fields in the frontmatter of a SKILL.md, and keeps all else. */
export function withFields(
  document: string,
  fields: { name?: string; description: string },
  file: string,
): string {
  const before = parseSkillDocument(document, file);
  const head = document.slice(0, document.length - before.body.length) || '---\n---\n\n';
  const end = head.lastIndexOf('\n---');
  const frontmatter = Object.entries(fields).reduce(
    (source, [key, text]) => (before.fields[key] === text ? source : withField(source, key, text)),
    head.slice(0, end),
  );
  const result = frontmatter + head.slice(end) + before.body;
  const after = parseSkillDocument(result, file).fields;
  // Fields that were salvaged from invalid YAML may rightly read otherwise now.
  const others = before.problems.length > 0 ? after : before.fields;
  if (isDeepStrictEqual(after, { ...others, ...fields })) return result;
  throw new EddError(
    'INVALID_FRONTMATTER',
    'The frontmatter cannot be changed without harm to the rest of it.',
    {
      file,
      line: 1,
      hint: 'Correct what edd lint reports, and start each field on a line of its own.',
    },
  );
}
