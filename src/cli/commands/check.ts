import type { Command } from 'commander';
import { plural } from '../../core/text.ts';
import { type CheckedSkill, checkEvidence } from '../../promotion/check.ts';
import { SkillsState } from '../../skills/state.ts';
import { addJsonOption } from '../options.ts';
import { colors, EXIT, print, printJson } from '../output.ts';

function describe({ name, tier, provisional, status, reasons, renew }: CheckedSkill): string {
  const standing = colors.dim(
    [`tier ${tier}`, status !== 'promoted' && status, provisional && 'provisional']
      .filter(Boolean)
      .join(', '),
  );
  const details = renew ? [...reasons, `Run: ${renew}`].map((line) => `\n    ${line}`).join('') : '';
  return `${renew ? colors.red('✗') : colors.green('✓')} ${name}  ${standing}${details}`;
}

export function define(command: Command): void {
  command.option('--model <id>', "the model that the evidence must be from (default: the project's)");
  addJsonOption(command).action(({ json, model }: { json?: boolean; model?: string }) => {
    const report = checkEvidence(new SkillsState(), model);
    const lapsed = report.skills.filter(({ renew }) => renew).length;
    if (json) printJson(report);
    else {
      print(report.skills.map(describe).join('\n'));
      print(
        `\nChecked ${plural(report.covered, 'skill')}: ${lapsed > 0 ? `the evidence of ${lapsed} no longer holds` : 'all evidence holds'}.`,
      );
    }
    if (lapsed > 0) process.exitCode = EXIT.failed;
  });
}
