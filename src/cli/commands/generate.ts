import { type Command, Option } from 'commander';
import { EddError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { designedSkills, planGeneration } from '../../skills/design/generate.ts';
import { writeFiles } from '../../skills/design/write-files.ts';
import { SkillsState } from '../../skills/state.ts';
import { addFromOptions, type FromFlags } from '../from-option.ts';
import { addJsonOption } from '../options.ts';
import { print, printJson } from '../output.ts';
import { printWritten, shownPaths } from '../written.ts';

type Flags = FromFlags & { force?: boolean };

function generate(names: string[], { force, json }: Flags): void {
  const skills = designedSkills(new SkillsState(), names);
  const files = Object.fromEntries(
    skills.flatMap((skill) => Object.entries(planGeneration(skill, { force }))),
  );
  writeFiles(files);
  const written = Object.keys(files);
  if (json) printJson({ version: 1, skills: skills.map(({ name }) => name), files: shownPaths(written) });
  else if (written.length > 0) printWritten(written);
  else print(`${plural(skills.length, 'skill')} up to date.`);
}

async function action(names: string[], flags: Flags, command: Command): Promise<void> {
  if (flags.from === undefined) return generate(names, flags);
  const [name, ...others] = names;
  if (name === undefined || others.length > 0) throw new EddError('USAGE', 'With --from, name one skill.');
  await (await import('../drafting.ts')).generateFrom(name, flags.from, flags, command);
}

export function define(command: Command): void {
  command
    .argument('[skill...]', 'skills to generate (default: all that were generated before)')
    .option('--force', 'overwrite generated text even if it was edited by hand');
  const from = new Option('--from <change>', 'have a model make this change to the design, cases and code');
  const yes = new Option('--yes', 'write the changes without asking');
  addJsonOption(addFromOptions(command, from, yes)).action(action);
}
