import { realPath, resolveInside } from '../core/paths.ts';
import { truncate } from '../core/text.ts';
import type { ScriptCase } from '../evalsets/case.ts';
import { withoutProviderKeys } from '../skills/sandbox/environment.ts';
import { interpreterOf, missingInterpreter } from '../skills/sandbox/interpreter.ts';
import { inTurn, runBounded } from '../skills/sandbox/process.ts';
import type { Skill } from '../skills/skill.ts';
import type { Perform } from './unit-case.ts';

const MAX_RECORDED_STDERR = 8000;

/** Runs a skill's script in its folder. The user wrote both it and its arguments, so it needs no sandbox. */
export function runScript(testCase: ScriptCase, skill: Skill, { timeoutMs }: { timeoutMs: number }): Perform {
  return async ({ record, signal }) => {
    const script = realPath(resolveInside(skill.path, testCase.script));
    const argv = [...(await interpreterOf(script, skill.project)).argv, script, ...testCase.args];
    const env = { PYTHONDONTWRITEBYTECODE: '1', PYTHONUTF8: '1', ...withoutProviderKeys(skill.project) };
    const { stdout, stderr, exitCode, stopped } = await inTurn(() =>
      runBounded({ argv, cwd: skill.path, env }, { timeoutMs, signal }),
    ).catch(() => {
      signal.throwIfAborted();
      throw missingInterpreter(argv[0] as string, testCase.script);
    });
    if (stderr) record({ type: 'log', text: truncate(stderr, MAX_RECORDED_STDERR) });
    return {
      output: stdout,
      exitCode: exitCode ?? undefined,
      crashed: stopped && `${testCase.script} was stopped. ${stopped}`,
      state: {},
      turns: [],
    };
  };
}
