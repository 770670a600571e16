import type { VNode } from 'preact';
import type { Tally } from '../../../../evals/results.ts';
import type { SkillOverview, SkillRun } from '../../../../promotion/overview.ts';
import { formatCount, formatPercent, formatTally, formatTime } from '../../../../web/format.ts';
import { Badge, type Tone } from '../../../../web/ui/badge.tsx';
import type { Point } from '../../../../web/ui/chart.tsx';
import { href } from '../../../../web/ui/router.ts';
import { VERDICTS } from '../../../../web/wording.ts';

export const TIERS = [
  {
    tier: 1,
    gates: [
      'It has no lint error, and enough cases',
      'Every evalset passes',
      'It takes no query from a mounted neighbour',
    ],
  },
  {
    tier: 2,
    gates: ['Its unit cases notice 80% of the mutants of its code', 'The skills that call it still pass'],
  },
  { tier: 3, gates: ['Every model case passes 5 fresh trials of 5', 'A person consents'] },
];

export function standingOf({ status, provisional, reason, doubts }: SkillOverview): {
  label: string;
  tone: Tone;
  why: string;
} {
  if (status === 'draft')
    return { label: 'Draft', tone: 'neutral', why: 'Not mounted: it has not been promoted.' };
  if (status !== 'promoted')
    return {
      label: status === 'stale' ? 'Stale' : 'Unverified',
      tone: 'failed',
      why: `Not mounted: ${reason}.`,
    };
  if (doubts.length > 0)
    return {
      label: 'Needs renewing',
      tone: 'error',
      why: `Mounted, but edd check fails: ${doubts.join(' ')}`,
    };
  if (provisional)
    return { label: 'Provisional', tone: 'error', why: 'Mounted, but no model has tested it.' };
  return { label: 'Promoted', tone: 'passed', why: 'Mounted, and its evidence holds.' };
}

export function StandingBadges({ skill }: { skill: SkillOverview }): VNode {
  const { label, tone } = standingOf(skill);
  return (
    <span class="inline">
      <Badge tone={skill.status === 'promoted' ? 'accent' : 'neutral'}>Tier {skill.tier}</Badge>
      <Badge tone={tone}>{label}</Badge>
    </span>
  );
}

/** A case with no verdict is no pass. */
function passRate({ passed, total, skipped }: Tally): number | null {
  return total > skipped ? passed / (total - skipped) : null;
}

export function formatPassRate(summary: Tally): string {
  const rate = passRate(summary);
  if (summary.errors > 0) return VERDICTS.error;
  if (rate === null) return 'Skipped';
  return formatPercent(rate) + (summary.skipped > 0 ? `, ${formatCount(summary.skipped)} skipped` : '');
}

export function passRatePoints(skill: string, runs: readonly SkillRun[]): Point[] {
  return runs.toReversed().map(({ id, started_at, summary }) => ({
    value: passRate(summary),
    tone: 'passed',
    above: summary.failed > 0 ? 'failed' : summary.errors > 0 ? 'error' : undefined,
    label: `${formatTime(started_at)}: ${formatTally(summary)}`,
    href: href(['evals', id], { skill }),
  }));
}
