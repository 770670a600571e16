// What a judge is shown.
import type { UnitCase } from '../../evalsets/case.ts';
import type { Outcome, TurnOutcome } from '../target.ts';

const CHARACTERS_PER_FILE = 50_000;
const CHARACTERS_OF_FILES = 200_000;
const MAX_FILES = 200;

export function showTurn({ prompt, calls, intermediate, reply }: TurnOutcome): object {
  return {
    user: prompt,
    tool_calls: calls,
    remarks_before_reply: intermediate.length > 0 ? intermediate : undefined,
    reply,
  };
}

/** Small files come first and whole; the large ones share what is left, and say how much was left out. */
function showFiles(files: NonNullable<Outcome['files']>): object {
  const shallowest = files.toSorted((a, b) => a.path.split('/').length - b.path.split('/').length);
  const listed = shallowest.slice(0, MAX_FILES).sort((a, b) => (a.text?.length ?? 0) - (b.text?.length ?? 0));
  let room = CHARACTERS_OF_FILES;
  const shown = listed.map(({ path, bytes, text }, index) => {
    if (text === undefined) return { path, bytes, binary: true };
    const kept = text.slice(0, Math.min(CHARACTERS_PER_FILE, Math.floor(room / (listed.length - index))));
    room -= kept.length;
    return { path, bytes, text: kept, characters_not_shown: text.length - kept.length || undefined };
  });
  return { files_made: shown, files_not_listed: files.length - listed.length || undefined };
}

/** What was asked and what came of it. */
export function showWork(testCase: UnitCase, outcome: Outcome): object {
  const { output, error, exitCode, turns, files } = outcome;
  switch (testCase.type) {
    case 'direct':
      return { input: testCase.input, reply: output, error };
    case 'script':
      return { command: [testCase.script, ...testCase.args], reply: output, exit_code: exitCode, error };
    case 'conversation':
      return { conversation: turns.map(showTurn), error, ...(files && showFiles(files)) };
  }
}
