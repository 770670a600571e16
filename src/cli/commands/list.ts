import type { Command } from 'commander';
import { truncate } from '../../core/text.ts';
import { listSkillRows, type SkillRow } from '../../skills/rows.ts';
import { SkillsState } from '../../skills/state.ts';
import { addJsonOption } from '../options.ts';
import { colors, note, noteProblems, print, printJson, table } from '../output.ts';

const STATUS_COLORS = {
  draft: colors.dim,
  promoted: colors.green,
  stale: colors.yellow,
  unverified: colors.yellow,
};

function printSkills(skills: readonly SkillRow[]): void {
  const rows = skills.map(({ name, tier, status, provisional, description }) => [
    name,
    String(tier),
    provisional ? `${status} (provisional)` : status,
    truncate(description.replace(/[\s\p{Cc}]+/gu, ' '), 60),
  ]);
  const style = (cell: string, column: number): string =>
    column === 2 ? STATUS_COLORS[cell.split(' ')[0] as SkillRow['status']](cell) : cell;
  print(table(['skill', 'tier', 'status', 'description'], rows, style));
  for (const { name, status, reason } of skills) {
    if (reason) note(`${name} is ${status}, and not mounted: ${reason}.`);
  }
}

export function define(command: Command): void {
  addJsonOption(command).action(({ json }: { json?: boolean }) => {
    const state = new SkillsState();
    const skills = listSkillRows(state);
    if (json) printJson({ version: 1, skills, problems: state.problems });
    else if (skills.length > 0) printSkills(skills);
    else print('No skill was found here. Start with: edd init');
    noteProblems(state.problems);
  });
}
