import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { EddError, messageOf, toProblem } from '../../core/errors.ts';
import { isRecord, type JsonObject } from '../../core/json.ts';
import { openModels } from '../../models/open.ts';
import { mountTo } from '../../promotion/mount.ts';
import { callMounted } from '../../promotion/mounted.ts';
import { SkillsState } from '../../skills/state.ts';
import { existingFolder } from '../folder-option.ts';
import { addJsonOption } from '../options.ts';
import { EXIT, formatProblem, note, noteProblems, print, printJson, table } from '../output.ts';

async function mount({ to, json }: { to?: string; json?: boolean }): Promise<void> {
  if (!to) {
    throw new EddError('USAGE', "Name the client's skills folder.", {
      hint: 'Run: edd mount --to .claude/skills',
    });
  }
  const report = await mountTo(new SkillsState(), to);
  const rows = report.skills.map(({ name, action, reason }) => [
    name,
    reason ? `${action}: ${reason}` : action,
  ]);
  if (json) printJson({ version: 1, ...report });
  else if (rows.length > 0) print(table(['skill', 'copy'], rows));
  else print('No skill is mounted. Mount one with: edd promote <skill>');
  noteProblems(report.problems);
  if (report.status === 'passed') return;
  note(`Move what you want to keep out of each kept folder in ${to}, delete the folder, and mount again.`);
  process.exitCode = EXIT.failed;
}

function parseParameters(json: string): JsonObject {
  try {
    const value: unknown = JSON.parse(json.trim() || '{}');
    if (isRecord(value)) return value as JsonObject;
    throw new Error('this is another kind of value');
  } catch (error) {
    throw new EddError('USAGE', `The parameters must be one JSON object: ${messageOf(error)}.`);
  }
}

async function call(name: string, json: string | undefined, { project }: { project: string }): Promise<void> {
  const params = parseParameters(json ?? (process.stdin.isTTY ? '' : await text(process.stdin)));
  const state = new SkillsState(project);
  const { get: models } = openModels(state.project, { purpose: 'work', onNotice: note });
  const result = await callMounted(state, name, params, { models, onLog: (log) => note(log.trimEnd()) });
  if (!result.error) return print(result.output);
  note(formatProblem(toProblem(result.error)));
  process.exitCode = EXIT.failed;
}

export function define(command: Command): void {
  command.usage('--to <folder> [options]');
  addJsonOption(command.option('--to <folder>', 'such as .claude/skills or .agents/skills')).action(mount);
  // What the launcher in a function skill's copy runs.
  command
    .command('call <skill> [json]', { hidden: true })
    .requiredOption('--project <folder>', "the skill's project", existingFolder)
    .action(call);
}
