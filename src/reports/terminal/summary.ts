import { groupBy } from '../../core/collections.ts';
import { locatedMessage } from '../../core/places.ts';
import type { EvalsetResult, Rate, RunReport } from '../../evals/results.ts';
import {
  formatDuration,
  formatPercent,
  formatRate,
  formatTally,
  formatUsage,
  tallyParts,
  usedModel,
} from '../../web/format.ts';
import { NO_SKILL, VERDICTS, verdictReason, worstFirst } from '../../web/wording.ts';
import { firstOf, oneLine } from '../text.ts';
import type { TerminalOptions } from './reporter.ts';
import { andMore, badge, paint, type Screen, table, widthOf } from './screen.ts';

const MAX_EVALSETS = 40;
const MAX_PROBLEMS = 20;

export function problemLines({ problems }: RunReport, screen: Screen): string[] {
  const lines = firstOf(
    problems.toSorted((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error')),
    MAX_PROBLEMS,
    (problem) => {
      const { severity, hint } = problem;
      const label = paint(screen, severity === 'error' ? 'failed' : 'error', severity);
      return [
        `${label}: ${oneLine(locatedMessage(problem), 1000)}`,
        ...(hint ? [`  ${oneLine(hint, 1000)}`] : []),
      ];
    },
    andMore(screen),
  );
  return lines.length > 0 ? [...lines, ''] : [];
}

function figuresOf(set: EvalsetResult, screen: Screen): string[] {
  const { dim } = screen.colors;
  const named = (name: string, rate?: Rate): string => (rate?.of ? `${dim(name)} ${formatRate(rate)}` : '');
  const unjudged = tallyParts({ ...set.summary, passed: 0, failed: 0 });
  return [
    named('recall', set.recall),
    named('specificity', set.specificity),
    set.pass_k ? `${dim(`pass^${set.pass_k.k}`)} ${formatPercent(set.pass_k.value)}` : '',
    ...unjudged.map(({ status, text }) => paint(screen, status, text)),
    set.summary.failed > 0 ? dim(`needs ${formatPercent(set.threshold)}`) : '',
  ].filter(Boolean);
}

export function evalsetLines(report: RunReport, screen: Screen, { detailed }: TerminalOptions): string[] {
  const all = detailed || report.evalsets.length <= MAX_EVALSETS;
  const shown = all ? report.evalsets : worstFirst(report.evalsets).slice(0, MAX_EVALSETS);
  const nameOf = ({ skill, kind }: EvalsetResult): string => `${skill} ${kind}`;
  const namesakes = groupBy(report.evalsets, nameOf);
  const heads = table(
    shown.map((set) => [
      `${paint(screen, set.status)} ${oneLine(set.skill ?? NO_SKILL, 64)}`,
      screen.colors.dim(
        set.skill && namesakes.get(nameOf(set))?.length === 1
          ? set.kind
          : `${set.kind} ${oneLine(set.evalset)}`,
      ),
      formatRate(set.accuracy) || screen.colors.dim('no verdict'),
    ]),
  );
  const rateColumn = heads.reduce((widest, head) => Math.max(widest, widthOf(head)), 0);
  const lines = shown.flatMap((set, index) => {
    const head = heads[index] as string;
    const figures = figuresOf(set, screen).join('  ');
    if (!figures) return [head];
    if (rateColumn + 2 + widthOf(figures) > screen.columns) return [head, `      ${figures}`];
    return [`${head}${' '.repeat(rateColumn - widthOf(head))}  ${figures}`];
  });
  if (!all) lines.push(andMore(screen)(report.evalsets.length - shown.length));
  return lines.length > 0 ? [...lines, ''] : [];
}

export function verdictLines(report: RunReport, screen: Screen): string[] {
  const { dim } = screen.colors;
  const { summary, usage, shard } = report;
  const counts = tallyParts(summary).map(({ status, text }) => paint(screen, status, text));
  const rows = [
    [dim('Cases'), counts.join(', ') || formatTally(summary)],
    ...(usedModel(usage) ? [[dim('Model'), `${oneLine(report.model)} · ${formatUsage(usage)}`]] : []),
    [
      dim('Run'),
      `${oneLine(report.id)}${shard ? ` · shard ${shard.index}/${shard.count}` : ''} · ${formatDuration(report.duration_ms)}`,
    ],
  ];
  const verdict = badge(screen, report.status, VERDICTS[report.status].toUpperCase());
  return [...table(rows), '', `${verdict} ${verdictReason(report)}`];
}
