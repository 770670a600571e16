import type { Command } from 'commander';
import { EddError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { compileProblems } from '../../promotion/lint/code.ts';
import { lintSkills } from '../../promotion/lint/lint.ts';
import { SkillsState } from '../../skills/state.ts';
import { addJsonOption } from '../options.ts';
import { EXIT, formatProblem, noteProblems, print, printJson } from '../output.ts';

async function lint(names: string[], { json }: { json?: boolean }): Promise<void> {
  const state = new SkillsState();
  const named = names.length > 0 ? [...new Set(names.map((name) => state.get(name)))] : undefined;
  const skills = (named ?? state.list()).map(({ name }) => name);
  if (skills.length === 0) {
    noteProblems(state.problems);
    throw new EddError('NO_SKILLS', 'No skill was found here.', { hint: 'Start with: edd init' });
  }
  const problems = [...lintSkills(state, named), ...(await compileProblems(named ?? state.list()))];
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  const warnings = problems.length - errors;
  if (errors > 0) process.exitCode = EXIT.failed;
  if (json) {
    printJson({ version: 1, status: errors > 0 ? 'failed' : 'passed', skills, errors, warnings, problems });
    return;
  }
  const total = `${plural(skills.length, 'skill')}: ${plural(errors, 'error')}, ${plural(warnings, 'warning')}.`;
  print([...problems.map(formatProblem), total].join('\n'));
}

export function define(command: Command): void {
  addJsonOption(command.argument('[skill...]', 'skills to check (default: all)')).action(lint);
}
