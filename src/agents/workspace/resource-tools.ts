import { join, posix } from 'node:path';
import * as z from 'zod';
import { memoize } from '../../core/collections.ts';
import { EddError } from '../../core/errors.ts';
import { renderPrompt } from '../../core/templates.ts';
import { didYouMean, truncate } from '../../core/text.ts';
import { walkFiles } from '../../core/walk.ts';
import { ownFiles } from '../../skills/fingerprint.ts';
import { interpreterOf, missingInterpreter } from '../../skills/sandbox/interpreter.ts';
import { shellCommand } from '../../skills/sandbox/sandbox.ts';
import type { Skill } from '../../skills/skill.ts';
import { catalogueIndex } from '../catalogue.ts';
import type { Tool } from '../loop.ts';
import { defineTool } from './define-tool.ts';
import { ScriptArguments, toArgv } from './script-arguments.ts';
import { showFile, showResult } from './text.ts';
import { openWorkspace, type Workspace } from './workspace.ts';

export interface ResourceOptions {
  /** A skill's snapshot, which holds no evalsets or secrets: what `pinSkills` gives, or `snapshotSkill`. */
  snapshotOf(skill: Skill): { path: string } | Promise<{ path: string }>;
  /** `read` and `run_script` by default. */
  names?: { read: string; run: string };
  /** Where scripts run. It must hold the skill. Without one, each run gets an empty one. */
  workspace?: Workspace;
}

/** The names in ADK's skill toolset, which evalsets recorded there expect. */
export const ADK_NAMES = { read: 'load_skill_resource', run: 'run_skill_script' };

const Resource = z.object({ skill_name: z.string(), file_path: z.string() });
/** bash's exit code for a program that it cannot find. */
const NOT_FOUND = 127;

/** Whether a skill is one of instructions, with files beside them. */
export function hasResources(skill: Skill): boolean {
  return skill.kind === 'instruction' && ownFiles(skill).length > 1;
}

/** Finds the file that a model or client names, among those that skills may show. */
function resourceFinder(
  skills: readonly Skill[],
  snapshotOf: ResourceOptions['snapshotOf'],
): (resource: z.output<typeof Resource>) => Promise<{ skill: Skill; folder: string; path: string }> {
  const find = catalogueIndex(skills.map((skill) => ({ skill, name: skill.name, description: '' })));
  const filesIn = memoize((folder: string) => walkFiles(folder));
  return async ({ skill_name: name, file_path: written }) => {
    const skill = find(name)?.skill;
    if (!skill) {
      const names = skills.map((known) => known.name);
      throw new EddError('UNKNOWN_SKILL', `There is no skill named "${name}" that has files.`, {
        hint: didYouMean(name, names),
      });
    }
    const { path: folder } = await snapshotOf(skill);
    const wanted = posix.normalize(written.replaceAll('\\', '/'));
    const path = [wanted, `scripts/${wanted}`].find((candidate) => filesIn(folder).includes(candidate));
    if (path) return { skill, folder, path };
    throw new EddError('NO_SUCH_FILE', `${skill.name} has no file "${written}".`, {
      hint: `It has: ${truncate(filesIn(folder).join(', '), 4000)}`,
    });
  };
}

async function runIn(
  workspace: Workspace,
  { skill, folder, path }: { skill: Skill; folder: string; path: string },
  args: string[],
  signal: AbortSignal,
): Promise<string> {
  const { argv, module } = await interpreterOf(join(folder, path), skill.project);
  // A compiled script knows itself by its real path.
  const script = module ? join(folder, path) : `${workspace.skillFolder}/${path}`;
  const result = await workspace.run(
    shellCommand([...argv, script, ...args]),
    signal,
    module ? [module] : [],
  );
  const [program] = argv;
  if (program && result.exitCode === NOT_FOUND && result.stderr.includes(`${program}: command not found`)) {
    throw missingInterpreter(program, path);
  }
  return showResult(result);
}

/** Tools to read the files of instruction skills, and to run their scripts in the sandbox. */
export function skillResourceTools(skills: readonly Skill[], options: ResourceOptions): Tool[] {
  const { snapshotOf, names = { read: 'read', run: 'run_script' } } = options;
  const instructions = skills.filter(({ kind }) => kind === 'instruction');
  if (!instructions.some(hasResources)) return [];
  const find = resourceFinder(instructions, snapshotOf);
  const read = { name: names.read, description: renderPrompt('workspace/read-resource'), input: Resource };
  const run = {
    name: names.run,
    description: renderPrompt('workspace/run-script'),
    input: Resource.extend(ScriptArguments.shape),
  };
  return [
    defineTool(read, async (resource) => {
      const { folder, path } = await find(resource);
      return showFile(join(folder, path), path);
    }),
    defineTool(run, async (args, signal) => {
      const script = await find(args);
      if (options.workspace) return runIn(options.workspace, script, toArgv(args), signal);
      const workspace = openWorkspace(script.skill.project, { skill: { path: script.folder, at: '.' } });
      try {
        return await runIn(workspace, script, toArgv(args), signal);
      } finally {
        workspace.close();
      }
    }),
  ];
}
