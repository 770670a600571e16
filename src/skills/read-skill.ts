import { basename, join } from 'node:path';
import { once } from '../core/collections.ts';
import { type Problem, toProblem } from '../core/errors.ts';
import { isFile, readText } from '../core/files.ts';
import { parseSkillDocument } from './frontmatter.ts';
import { LAYOUT } from './layout.ts';
import { staticMetadata } from './static-metadata.ts';

/** What a skill's files say, read without running any of them. */
export interface SkillFacts {
  name: string;
  description(): string;
  kind: 'function' | 'instruction';
  /** Its SKILL.md, in whatever letter case it was saved. */
  documentFile?: string;
  frontmatter: Record<string, unknown>;
  instructions: string;
  problems: Problem[];
}

const CONTRACT = /SKILL_METADATA|processMessage|export \* from/;
const PLAIN_NAME = /SKILL_METADATA[^=;]*=\s*\{\s*["']?name["']?:\s*(["'])(.*?)\1\s*,/;

function textOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
}

/** Whether a folder's scripts/index.ts is a skill's entry point rather than some other script. */
export function exportsContract(path: string): boolean {
  const entry = join(path, LAYOUT.entry);
  return isFile(entry) && CONTRACT.test(readLeniently(entry, []));
}

function readLeniently(file: string, problems: Problem[]): string {
  try {
    return readText(file);
  } catch (error) {
    problems.push(toProblem(error));
    return '';
  }
}

type Declared = Pick<SkillFacts, 'name' | 'description'>;

function declaredIn(fields: () => Record<string, unknown>, name = textOf(fields().name)): Declared {
  return { name, description: () => textOf(fields().description) };
}

/** The parser takes longer to load than a case takes to run, so it waits while the name is plainly the folder's. */
function declaredInCode(path: string, problems: Problem[]): Declared {
  const entry = join(path, LAYOUT.entry);
  if (!isFile(entry)) return declaredIn(() => ({}));
  const source = readLeniently(entry, problems);
  const plainName = PLAIN_NAME.exec(source)?.[2];
  return declaredIn(
    once(() => staticMetadata(source)),
    plainName === basename(path) ? plainName : undefined,
  );
}

/** `names` lists the folder. A skill that cannot be read is still returned, with its problems. */
export function readSkillFacts(path: string, names: readonly string[]): SkillFacts {
  const problems: Problem[] = [];
  const documentName = names.find((name) => name.toLowerCase() === 'skill.md');
  const documentFile = documentName && join(path, documentName);
  const document = documentFile
    ? parseSkillDocument(readLeniently(documentFile, problems), documentFile)
    : undefined;
  if (document && problems.length === 0) problems.push(...document.problems);

  const isFunction = !document || (names.includes('scripts') && exportsContract(path));
  const { name, description } = document ? declaredIn(() => document.fields) : declaredInCode(path, problems);
  return {
    name: name || basename(path),
    description,
    kind: isFunction ? 'function' : 'instruction',
    documentFile,
    frontmatter: document?.fields ?? {},
    instructions: document?.body.trim() ?? '',
    problems,
  };
}
