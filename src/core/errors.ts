const BRAND = Symbol.for('edd.error');

/** Where in a user's files something is. */
export interface Place {
  file?: string;
  line?: number;
}

/** Something wrong with a user's files, reported without stopping the command. */
export interface Problem extends Place {
  severity: 'error' | 'warning';
  code: string;
  message: string;
  /** What to do next. */
  hint?: string;
}

export interface ErrorDetails extends Place {
  hint?: string;
  /** The input was fine, but the work could not be finished: an outage, a cap, a full disk. */
  incomplete?: boolean;
  cause?: unknown;
}

/** Every error that edd raises on purpose. `code` is stable; `message` and `hint` are for people. */
export class EddError extends Error {
  readonly code: string;
  readonly hint?: string;
  readonly file?: string;
  readonly line?: number;
  readonly incomplete: boolean;

  constructor(code: string, message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    Object.defineProperty(this, BRAND, { value: true });
    this.name = 'EddError';
    this.code = code;
    this.hint = details.hint;
    this.file = details.file;
    this.line = details.line;
    this.incomplete = details.incomplete ?? false;
  }
}

/** Like `instanceof EddError`, but also true of an error from another copy of the package. */
export function isEddError(error: unknown): error is EddError {
  return typeof error === 'object' && error !== null && BRAND in error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error or an `EddError`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** Turns an `EddError` into a problem to report. Anything else is a bug in edd, and is thrown on. */
export function toProblem(error: unknown): Problem {
  if (!isEddError(error)) throw error;
  const { code, message, hint, file, line } = error;
  return { severity: 'error', code, message, hint, file, line };
}

export function fromProblem(problem: Problem): EddError {
  return new EddError(problem.code, problem.message, problem);
}

export function hasErrors(problems: readonly Problem[]): boolean {
  return problems.some((problem) => problem.severity === 'error');
}
