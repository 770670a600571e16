import { CommanderError } from 'commander';
import { isEddError, messageOf, toProblem } from '../core/errors.ts';
import { EXIT, formatProblem, note, printJson, stdout } from './output.ts';

/** Shows why a command stopped and sets its exit code. A crash is 3, so that it never reads as a failed gate. */
export function reportFailure(error: unknown, json: boolean): void {
  let reported: object;
  if (error instanceof CommanderError) {
    // Commander has printed it.
    process.exitCode = EXIT.badInput;
    reported = { code: 'USAGE', message: error.message.replace(/^error: /, '') };
  } else if (isEddError(error)) {
    process.exitCode = error.incomplete ? EXIT.incomplete : EXIT.badInput;
    reported = toProblem(error);
    note(formatProblem(toProblem(error)));
  } else if (error instanceof Error && error.name === 'AbortError') {
    process.exitCode = EXIT.interrupted;
    reported = { code: 'INTERRUPTED', message: 'Interrupted.' };
    note('Interrupted.');
  } else {
    process.exitCode = EXIT.incomplete;
    reported = { code: 'INTERNAL', message: messageOf(error) };
    note(`edd hit a bug of its own. Please report it:\n${error instanceof Error ? error.stack : error}`);
  }
  if (json && !stdout.hasDocument) printJson({ version: 1, status: 'error', error: reported });
}
