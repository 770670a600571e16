import type { Command } from 'commander';
import { plural } from '../../core/text.ts';
import { designedSkills, planGeneration } from '../../skills/design/generate.ts';
import { writeFiles } from '../../skills/design/write-files.ts';
import { SkillsState } from '../../skills/state.ts';
import { addJsonOption } from '../options.ts';
import { print, printJson } from '../output.ts';
import { printWritten, shownPaths } from '../written.ts';

function generate(names: string[], { force, json }: { force?: boolean; json?: boolean }): void {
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

export function define(command: Command): void {
  command
    .argument('[skill...]', 'skills to generate (default: all that were generated before)')
    .option('--force', 'overwrite generated text even if it was edited by hand');
  addJsonOption(command).action(generate);
}
