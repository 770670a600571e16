// Generated text carries a stamp, so that drift and hand edits can be told without generating it again.
import { join } from 'node:path';
import { EddError } from '../../core/errors.ts';
import { isFile, readText } from '../../core/files.ts';
import { hash } from '../../core/hash.ts';
import { LAYOUT } from '../layout.ts';
import type { Skill } from '../skill.ts';

/** Rises only if the hashes come to be made another way. A changed template needs no new version. */
const STAMP_VERSION = 1;

interface Stamp {
  /** The hash of the design that the text was generated from. */
  design: string;
  isEdited(): boolean;
}

/** One of the three files that a design generates. `text` is absent if the file is. */
export interface GeneratedFile {
  file: string;
  text?: string;
  stamp?: Stamp;
}

const CODE_STAMP = /^\/\/ edd:generated v(\d+) design=(\w+) content=(\w+).*\n/m;
const BLOCK = /^<!-- edd:generated v(\d+) design=(\w+) content=(\w+) -->[ \t]*\n([\s\S]*?)^<!-- edd:end -->/m;
const CODE_TOKEN = /\/\/.*|(["'])((?:\\.|(?!\1)[^\\\n])*)\1|[^\s,;]/g;

/** Leaves out what a formatter changes: spacing, commas, semicolons and the kind of quotes. */
function hashCode(code: string): string {
  const tokens = [...code.matchAll(CODE_TOKEN)].map(
    ([token, , text]) =>
      text?.replace(/\\(.)/g, (whole, next) => (`"'`.includes(next) ? next : whole)) ?? token,
  );
  return hash(tokens.join(''));
}

/** Formatters rewrap Markdown and change its escapes. The description is generated too, so it counts. */
function hashBlock(block: string, description: string): string {
  return hash(JSON.stringify([description, block.replace(/[\s\\]/g, '')]));
}

function label(design: string, content: string): string {
  return `edd:generated v${STAMP_VERSION} design=${design} content=${content}`;
}

export function stampCode(code: string, design: string): string {
  return `// ${label(design, hashCode(code))}\n${code}`;
}

/** Replaces the generated block of a SKILL.md, or adds it at the end. */
export function withBlock(document: string, block: string, design: string, description: string): string {
  const stamped = `<!-- ${label(design, hashBlock(block, description))} -->\n\n${block.trim()}\n\n<!-- edd:end -->`;
  return BLOCK.test(document)
    ? document.replace(BLOCK, () => stamped)
    : `${document.trimEnd()}\n\n${stamped}\n`;
}

function readStamped(
  file: string,
  marker: RegExp,
  hashOf: (text: string, block: string) => string,
): GeneratedFile {
  if (!isFile(file)) return { file };
  const text = readText(file);
  const [, version, design, content, block = ''] = marker.exec(text) ?? [];
  if (!design) return { file, text };
  if (Number(version) > STAMP_VERSION) {
    throw new EddError('GENERATED_BY_NEWER', 'A newer edd generated this file.', {
      file,
      hint: 'Upgrade edd.',
    });
  }
  const isEdited = (): boolean => hashOf(text, block) !== content;
  return { file, text, stamp: { design, isEdited } };
}

export function readGenerated(skill: Skill): Record<'entry' | 'handler' | 'document', GeneratedFile> {
  const code = (path: string): GeneratedFile =>
    readStamped(join(skill.path, path), CODE_STAMP, (text) => hashCode(text.replace(CODE_STAMP, '')));
  return {
    entry: code(LAYOUT.entry),
    handler: code(LAYOUT.handler),
    document: readStamped(skill.documentFile ?? join(skill.path, LAYOUT.document), BLOCK, (_text, block) =>
      hashBlock(block, skill.description),
    ),
  };
}

/** The files of a skill that edd generated, and none of any other: a design.json alone proves nothing. */
export function generatedFilesOf(skill: Skill): GeneratedFile[] {
  const files = isFile(skill.designFile) ? Object.values(readGenerated(skill)) : [];
  return files.some(({ stamp }) => stamp) ? files : [];
}

/** With one marker gone, there is no telling where the user's own prose starts. */
export function hasBrokenBlock(document: string): boolean {
  return !BLOCK.test(document) && /^<!-- edd:(generated|end) /m.test(document);
}
