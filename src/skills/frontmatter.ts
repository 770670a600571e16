import { parseYaml } from '../core/documents.ts';
import { type Problem, toProblem } from '../core/errors.ts';
import { isRecord } from '../core/json.ts';

export interface SkillDocument {
  fields: Record<string, unknown>;
  body: string;
  /** Warnings: the document was read as well as it could be. */
  problems: Problem[];
}

const FRONTMATTER = /^\s*---[ \t]*\n(?:([\s\S]*?)\n)?---[ \t]*(?:\n|$)/;

/** Reads `key: text` lines, with their indented continuations, from frontmatter that is not valid YAML. */
function salvage(source: string): Record<string, unknown> {
  const entries = [...source.matchAll(/^([\w-]+):(.*(?:\n(?:[ \t].*)?$)*)/gm)];
  return Object.fromEntries(
    entries.map(([, key, text = '']) => [
      key,
      text
        .replace(/^\s*[>|][+-]?\s*\n/, '')
        .replace(/\s*\n\s*/g, ' ')
        .trim()
        .replace(/^(["'])(.*)\1$/, '$2'),
    ]),
  );
}

/** Splits a SKILL.md. It never throws: an unquoted colon must not hide a skill. */
export function parseSkillDocument(text: string, file: string): SkillDocument {
  const match = FRONTMATTER.exec(text);
  if (!match) {
    const message = 'There is no frontmatter between two "---" lines.';
    const hint = 'Start the file with ---, a name, a description and --- again.';
    return {
      fields: {},
      body: text,
      problems: [{ severity: 'warning', code: 'NO_FRONTMATTER', message, hint, file, line: 1 }],
    };
  }
  const [whole, source = ''] = match;
  const body = text.slice(whole.length);
  try {
    const { value } = parseYaml(source, file, 2);
    return { fields: isRecord(value) ? value : {}, body, problems: [] };
  } catch (error) {
    const hint =
      'edd read it line by line, but other clients may hide the skill. Quote any value that holds ": ".';
    return { fields: salvage(source), body, problems: [{ ...toProblem(error), severity: 'warning', hint }] };
  }
}
