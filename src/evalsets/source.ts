import type { Document, KeyPath } from '../core/documents.ts';
import type { Problem } from '../core/errors.ts';
import { invalidAt } from '../core/validate.ts';
import type { Case } from './case.ts';
import type { EvalConfig } from './config.ts';

/** A skill's name, and its absolute folder. */
export interface SkillRef {
  name: string;
  path: string;
}

export interface ReadOptions {
  root: string;
  /** The skill whose folder the file was found in, or that contains it. */
  skill?: SkillRef;
  findSkill?: (name: string) => SkillRef | undefined;
  /** `--config_file_path`: stands in for the config beside the file. */
  configFile?: string;
  /** The project's default. */
  tokenizer?: string;
}

/** A file being read, and what its dialect gathers from it. */
export interface Source {
  document: Document;
  options: ReadOptions;
  config: EvalConfig;
  /** The skill that the cases are for. Its folder is unknown when the file stands alone. */
  skill?: { name: string; path?: string };
  inputs: Set<string>;
  problems: Problem[];
}

/** A case, and where it is written. Its id is empty if the file gives none. */
export interface Entry {
  at: KeyPath;
  testCase: Case;
}

/** One format of evalset. */
export interface Dialect {
  name: string;
  /** Its outline, for the message about a file that is in no dialect. */
  outline: string;
  /** Whether ADK's folder-wide config files apply to it. */
  sharesConfig?: boolean;
  matches(value: unknown): boolean;
  read(source: Source): Entry[];
}

/** Notes a fault that leaves the cases readable, and returns its message. */
export function report(source: Source, at: KeyPath, problem: Problem): string {
  const { message, file, line } = invalidAt(source.document, at, problem.message);
  source.problems.push({ ...problem, message, file, line });
  return problem.message;
}
