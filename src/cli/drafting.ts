// The `--from` side of `edd new` and `edd generate`.
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { type Authored, type AuthorOptions, authorSkill, reviseSkill } from '../authoring/draft/author.ts';
import type { Change } from '../authoring/draft/changes.ts';
import { formatPlace } from '../core/places.ts';
import { plural, shellQuote } from '../core/text.ts';
import { terminalReporter } from '../reports/terminal/reporter.ts';
import { neutralize } from '../reports/text.ts';
import { SkillsState } from '../skills/state.ts';
import { exitCodeOf, rerunFlags } from './eval-options.ts';
import type { FromFlags } from './from-option.ts';
import { interruptSignal, modelOptions } from './options.ts';
import { colors, note, print, printJson } from './output.ts';
import { printNextSteps, printWritten, shownPaths } from './written.ts';

function patchOf({ file, before, after }: Change): string {
  const path = formatPlace({ file });
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(
    before === undefined ? '/dev/null' : path,
    path,
    before ?? '',
    after,
    undefined,
    undefined,
    options,
  );
}

function painted(patch: string): string {
  return neutralize(patch)
    .replace(/^\+.*/gm, (line) => colors.green(line))
    .replace(/^-.*/gm, (line) => colors.red(line));
}

function askUser(question: string, signal?: AbortSignal): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, signal });
  return new Promise((resolve) => {
    terminal.on('close', () => resolve(false)).on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
    terminal.question(`${question} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      terminal.close();
    });
  });
}

function optionsOf(flags: FromFlags, command: Command): AuthorOptions {
  const { repairs, trials, judge, timeout } = flags;
  return {
    ...modelOptions(flags),
    repairs,
    trials,
    judge,
    timeout,
    rerunFlags: rerunFlags(command),
    signal: interruptSignal(),
  };
}

function whyNotWritten({ report, repairs }: Authored): string {
  if (report.status === 'passed') return 'Run it again with --yes to write these changes.';
  if (report.status === 'error') return 'Some cases got no verdict.';
  return `The draft still fails after ${plural(repairs, 'repair')}. Try more --repairs, a more exact --from, or --no-cache.`;
}

async function conclude(name: string, state: SkillsState, result: Authored, json?: boolean): Promise<void> {
  const { report, repairs, heldBack, changes, written } = result;
  const draft = result.draft && formatPlace({ file: result.draft });
  process.exitCode = exitCodeOf(report);
  if (json) {
    const diff = changes.map(patchOf).join('');
    const files = shownPaths(written);
    printJson({
      version: 1,
      status: report.status,
      name,
      files,
      draft: draft ?? null,
      repairs,
      held_back: heldBack,
      diff,
      report,
    });
  } else {
    printWritten(written);
    await terminalReporter(process.stdout, { root: state.project.root, detailed: false }).onEnd?.(report);
  }
  if (draft) {
    (json ? note : print)(
      `\nNothing was written. ${whyNotWritten(result)}\nThe draft is kept in ${draft}. Read its code before you run it: edd eval uses no sandbox.`,
    );
  } else if (!json) {
    printNextSteps(['Read the code and the cases: a model wrote both', `edd promote ${shellQuote(name)}`]);
  }
}

export async function newFrom(
  name: string,
  requirement: string,
  flags: FromFlags,
  command: Command,
): Promise<void> {
  const state = new SkillsState();
  await conclude(
    name,
    state,
    await authorSkill(state, name, requirement, optionsOf(flags, command)),
    flags.json,
  );
}

export async function generateFrom(
  name: string,
  change: string,
  flags: FromFlags,
  command: Command,
): Promise<void> {
  const state = new SkillsState();
  const options = optionsOf(flags, command);
  async function confirm(changes: readonly Change[]): Promise<boolean> {
    const asks = !flags.yes && process.stdin.isTTY && process.stderr.isTTY;
    if (asks || !flags.json) (asks ? note : print)(changes.map((each) => painted(patchOf(each))).join('\n'));
    return asks ? askUser('The draft passed. Write these changes?', options.signal) : Boolean(flags.yes);
  }
  await conclude(name, state, await reviseSkill(state, name, change, { ...options, confirm }), flags.json);
}
