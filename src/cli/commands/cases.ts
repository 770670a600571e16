import { type Command, Option } from 'commander';
import { type AddedCases, addCases } from '../../authoring/cases/add-cases.ts';
import { DEFAULT_COUNT } from '../../authoring/cases/queries.ts';
import { hasErrors } from '../../core/errors.ts';
import { plural, shellQuote } from '../../core/text.ts';
import type { CaseKind } from '../../evalsets/case.ts';
import type { CaseInput } from '../../evalsets/form.ts';
import { oneLine } from '../../reports/text.ts';
import { SkillsState } from '../../skills/state.ts';
import { formatUsage, usedModel } from '../../web/format.ts';
import {
  addJsonOption,
  addModelOptions,
  interruptSignal,
  type ModelFlags,
  modelOptions,
  wholeNumber,
} from '../options.ts';
import { colors, EXIT, noteProblems, print, printJson } from '../output.ts';
import { printNextSteps, shownPaths } from '../written.ts';

interface Flags extends ModelFlags {
  count?: number;
  lang?: string[];
  kind?: CaseKind;
  json?: boolean;
}

function parseLanguages(text: string, earlier: string[] = []): string[] {
  return [...new Set([...earlier, ...text.split(',').map((tag) => tag.trim().replaceAll('_', '-'))])];
}

function caseLine(form: CaseInput): string {
  const [label, asked] =
    'query' in form
      ? [form.should_trigger ? 'fires' : 'stays out', form.query]
      : [form.review ? 'to review' : 'refused', String(form.id)];
  return `  ${colors.dim(label.padEnd(9))}  ${oneLine(asked, 120)}`;
}

function show(name: string, { evalsets, usage }: AddedCases): void {
  const added = evalsets.flatMap(({ cases }) => cases);
  for (const { file, cases } of evalsets) {
    print(`${colors.green('added')} ${plural(cases.length, 'case')} to ${shownPaths([file])}`);
    for (const form of cases) print(caseLine(form));
  }
  if (added.length === 0) print('No new case.');
  if (usedModel(usage)) print(colors.dim(formatUsage(usage)));
  if (added.length === 0) return;
  printNextSteps([
    ...(added.some((form) => 'query' in form) ? ['Read the queries: a model wrote and labelled them'] : []),
    ...(added.some(({ review }) => review)
      ? [
          'Give each case to review the right "expect" and remove its "review", or delete it. Until then it fails',
        ]
      : []),
    `edd eval ${shellQuote(name)}`,
  ]);
}

async function action(name: string, flags: Flags): Promise<void> {
  const { count, kind, lang: languages } = flags;
  const options = { ...modelOptions(flags), count, kind, languages, signal: interruptSignal() };
  const result = await addCases(new SkillsState(), name, options);
  const incomplete = hasErrors(result.problems);
  if (flags.json) {
    const evalsets = result.evalsets.map(({ file, cases }) => ({ file: shownPaths([file])[0], cases }));
    printJson({ version: 1, status: incomplete ? 'error' : 'passed', ...result, evalsets });
  } else show(name, result);
  noteProblems(result.problems);
  if (incomplete) process.exitCode = EXIT.incomplete;
}

export function define(command: Command): void {
  command
    .argument('<skill>', 'the skill to add cases for')
    .option(
      '--count <n>',
      `positive queries, and as many negative, for each language (default: ${DEFAULT_COUNT})`,
      wholeNumber(1, 50),
    )
    .option('--lang <codes>', "such as ja,zh (default: the description's language)", parseLanguages)
    .addOption(
      new Option('--kind <kind>', 'unit: only boundary inputs, with no model. trigger: only queries').choices(
        ['unit', 'trigger'],
      ),
    );
  addJsonOption(addModelOptions(command)).action(action);
}
