import type { Command } from 'commander';
import { clip, widthOf } from '../../reports/terminal/screen.ts';
import { oneLine } from '../../reports/text.ts';
import { listSkillRows, type SkillRow } from '../../skills/rows.ts';
import { SkillsState } from '../../skills/state.ts';
import { addJsonOption } from '../options.ts';
import { colors, columns, note, noteProblems, print, printJson, table } from '../output.ts';

const MIN_DESCRIPTION = 20;
const STATUS_COLORS = {
  draft: colors.dim,
  promoted: colors.green,
  stale: colors.yellow,
  unverified: colors.yellow,
};

function printSkills(skills: readonly SkillRow[]): void {
  const head = ['skill', 'tier', 'status'];
  const cells = skills.map(({ name, tier, status, provisional }) => [
    oneLine(name),
    String(tier),
    STATUS_COLORS[status](provisional ? `${status} (provisional)` : status),
  ]);
  const used = widthOf(table([...head, '|'], cells).split('\n', 1)[0] as string);
  const room = Math.max(MIN_DESCRIPTION, columns - used);
  const rows = skills.map(({ description }, index) => [
    ...(cells[index] as string[]),
    clip(oneLine(description, room * 2), room),
  ]);
  print(table([...head, 'description'], rows));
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
