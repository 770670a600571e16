import { type Command, Option } from 'commander';
import { createSkill } from '../../authoring/scaffold/create.ts';
import { type ScaffoldRequest, SKILL_TYPES, scaffoldFor } from '../../authoring/scaffold/request.ts';
import { EddError } from '../../core/errors.ts';
import { LAYOUT } from '../../skills/layout.ts';
import { SkillsState } from '../../skills/state.ts';
import { addFromOptions, type FromFlags } from '../from-option.ts';
import { addJsonOption, collect } from '../options.ts';
import { printJson } from '../output.ts';
import { printNextSteps, printWritten, shownPaths } from '../written.ts';

interface NewFlags extends FromFlags, Pick<ScaffoldRequest, 'type' | 'description'> {
  param?: string[];
  design?: string;
  sideEffects: boolean;
}

async function scaffoldSkill(requested: string | undefined, flags: NewFlags): Promise<void> {
  const scaffold = scaffoldFor({
    name: requested,
    type: flags.type,
    description: flags.description,
    params: flags.param,
    sideEffects: flags.sideEffects ? undefined : false,
    designFile: flags.design,
  });
  const { name } = scaffold;
  const created = await createSkill(new SkillsState(), scaffold);
  const [path] = shownPaths([created.path]);
  if (flags.json) return printJson({ version: 1, name, path, files: shownPaths(created.files) });
  printWritten(created.files);
  const write =
    flags.type === 'instructions'
      ? [`Write the description and the steps in ${path}/${LAYOUT.document}`]
      : [
          `Describe the skill and its parameters in ${path}/${LAYOUT.design}, then run: edd generate ${name}`,
          `Fill in ${path}/${LAYOUT.logic}`,
        ];
  printNextSteps([...write, `Replace the "todo" cases in evalsets/${name}/, then run: edd eval ${name}`]);
}

async function action(name: string | undefined, flags: NewFlags, command: Command): Promise<void> {
  if (flags.from === undefined) return scaffoldSkill(name, flags);
  if (name === undefined) throw new EddError('USAGE', 'The new skill needs a name.');
  await (await import('../drafting.ts')).newFrom(name, flags.from, flags, command);
}

export function define(command: Command): void {
  command
    .argument('[name]', 'lower-case words joined by hyphens (default: the name in --design)')
    .addOption(new Option('--type <type>', 'what kind of skill (default: tool)').choices(SKILL_TYPES))
    .option('--description <text>', 'what it does and when to use it')
    .option(
      '--param <name:type>',
      'a parameter; repeat it. Optional: name?:type or name:type=default',
      collect,
    )
    .option('--design <file>', 'start from this design.json')
    .option('--no-side-effects', 'it changes nothing, so evals may run it on what a model chose');
  const from = new Option('--from <requirement>', 'have a model write the design, the cases and the code');
  addJsonOption(addFromOptions(command, from)).action(action);
}
