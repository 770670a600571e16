import type { Command } from 'commander';
import { plural } from '../../core/text.ts';
import { openModels } from '../../models/open.ts';
import { serveMcpOnStdio } from '../../server/mcp.ts';
import { SkillsState } from '../../skills/state.ts';
import { existingFolder } from '../folder-option.ts';
import { interruptSignal } from '../options.ts';
import { note, noteProblems } from '../output.ts';

async function mcp({ project, model }: { project?: string; model?: string }): Promise<void> {
  const state = new SkillsState(project);
  const models = openModels(state.project, { model, purpose: 'work', onNotice: note });
  const service = await serveMcpOnStdio(state, models, (text) => note(text.replace(/\n$/, '')));
  interruptSignal().addEventListener('abort', service.close);
  noteProblems(service.problems);
  const { length } = service.skills;
  note(
    `Serving ${plural(length, 'skill')} from ${state.project.root}.${length ? '' : ' Mount one with: edd promote <skill>'}`,
  );
}

export function define(command: Command): void {
  command
    .option('--project <folder>', 'the project, for a client that starts edd elsewhere', existingFolder)
    .option('--model <id>', 'the model that skills may ask')
    .action(mcp);
}
