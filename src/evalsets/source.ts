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
  /** By message, so that a fault which many cases share is told once. */
  problems: Map<string, Problem>;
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
  matches(value: object): boolean;
  read(source: Source): Entry[];
}

type Fault = Pick<Problem, 'code' | 'message' | 'hint'>;

function report(source: Source, at: KeyPath, severity: Problem['severity'], fault: Fault): void {
  if (source.problems.has(fault.message)) return;
  const { message, file, line } = invalidAt(source.document, at, fault.message);
  source.problems.set(fault.message, { severity, ...fault, message, file, line });
}

/** Notes why a case cannot be run, and returns the text for its `unrunnable`. */
export function cannotRun(source: Source, at: KeyPath, fault: Fault): string {
  report(source, at, 'error', fault);
  return fault.hint ? `${fault.message} ${fault.hint}` : fault.message;
}

export function warn(source: Source, at: KeyPath, fault: Fault): void {
  report(source, at, 'warning', fault);
}

/** A claim that edd cannot check leaves its case without a verdict. */
export function uncheckable(source: Source, at: KeyPath, key: string): string {
  return cannotRun(source, [...at, key], {
    code: 'CHECK_UNSUPPORTED',
    message: `edd cannot check "${key}".`,
    hint: "Remove it, or write the case in edd's own form.",
  });
}
