import type { CasePair, ComparedRun, Comparison } from '../../evals/compare.ts';
import { CHANGES, COMPARISON_VERDICTS, comparisonReasons } from '../../web/comparison-wording.ts';
import { counted, formatCount, formatTally } from '../../web/format.ts';
import { caseReason, caseTitle } from '../../web/wording.ts';
import { firstOf, oneLine } from '../text.ts';
import { andMore, badge, clip, type Output, paint, screenOf, section, table } from './screen.ts';

const MAX_LISTED = 20;

export function printComparison(comparison: Comparison, output: Output): void {
  const screen = screenOf(output);
  const { dim } = screen.colors;
  const runRow = (label: string, run: ComparedRun): string[] => [
    dim(label),
    oneLine(run.id),
    oneLine(run.model),
    formatTally(run.summary),
  ];
  const pairLines = (pair: CasePair): string[] => {
    const [before, after] = [pair.before, pair.after].map((side) =>
      side ? paint(screen, side.status) : dim('·'),
    );
    const reason = pair.after ? caseReason(pair.after) : '';
    return [
      `  ${before} ${dim('→')} ${after} ${oneLine(caseTitle(pair))}${pair.deterministic ? '' : dim('  model')}`,
      ...(reason ? [`        ${dim(clip(oneLine(reason, 400), screen.columns - 8))}`] : []),
    ];
  };
  const { status } = comparison;
  const lines = [
    ...CHANGES.flatMap(({ change, label }) =>
      section(
        screen,
        label,
        firstOf(comparison[change], MAX_LISTED, pairLines, andMore(screen)),
        formatCount(comparison[change].length),
      ),
    ),
    ...table([runRow('Before', comparison.before), runRow('After', comparison.after)]),
    `  ${dim('Same  ')}  ${counted(comparison.unchanged, 'case')}`,
    '',
    `${badge(screen, status, COMPARISON_VERDICTS[status].toUpperCase())} ${comparisonReasons(comparison)
      .map((reason) => oneLine(reason))
      .join('\n  ')}`,
  ];
  output.write(`\n${lines.join('\n')}\n`);
}
