import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { CasePair, ComparedRun, Comparison } from '../../evals/compare.ts';
import type { CaseResult } from '../../evals/results.ts';
import { CHANGES, COMPARISON_VERDICTS, comparisonReasons } from '../comparison-wording.ts';
import { counted, formatCost, formatTally, formatTime } from '../format.ts';
import { Timeline } from '../timeline.tsx';
import { Badge, StatusIcon, TallyBar } from '../ui/badge.tsx';
import { Chips, SearchBox } from '../ui/filters.tsx';
import { Verdict } from '../ui/layout.tsx';
import { route } from '../ui/router.ts';
import { DifferenceView, Field } from '../ui/text.tsx';
import { byStatus, formatSelected, runTime, trialsText } from '../wording.ts';
import { CaseHeading, Checks, Reason } from './case-detail.tsx';
import { searchFor } from './case-filter.ts';
import { CaseList, RowText } from './case-list.tsx';

const latest = ({ before, after }: CasePair): CaseResult => (after ?? before) as CaseResult;
const answerOf = (result?: CaseResult): string | null =>
  result?.selected ? formatSelected(result.selected) : (result?.output ?? null);

function RunCard({ label, run }: { label: string; run: ComparedRun }): VNode {
  return (
    <div class="card run-card" title={`Run ${run.id}`}>
      <p>
        <strong>{label}</strong> {formatTally(run.summary)}
      </p>
      <TallyBar tally={run.summary} />
      <p class="muted">
        {[formatTime(run.started_at), run.model, runTime(run), formatCost(run.usage.cost_usd)].join(' · ')}
      </p>
    </div>
  );
}

function Side({ label, result }: { label: string; result?: CaseResult }): VNode {
  return (
    <div class="stack">
      <h2>
        {label} <Badge tone={result?.status}>{result?.status ?? 'not in this run'}</Badge>
      </h2>
      {result && (
        <>
          <Reason result={result} />
          <Checks checks={result.checks} />
          {result.trials && <p class="muted">{trialsText(result)}.</p>}
          {result.timeline && <Timeline events={result.timeline} />}
        </>
      )}
    </div>
  );
}

function PairDetail({ pair }: { pair: CasePair }): VNode {
  const [before, after] = [answerOf(pair.before), answerOf(pair.after)];
  const noun = latest(pair).kind === 'trigger' ? 'Choice' : 'Output';
  return (
    <>
      <CaseHeading of={pair}>
        <Badge>{pair.deterministic ? 'deterministic' : 'model case'}</Badge>
      </CaseHeading>
      <Field label="Input" text={latest(pair).input} />
      {before !== null && after !== null ? (
        <DifferenceView expected={before} actual={after} labels={[`${noun} before`, `${noun} after`]} />
      ) : (
        <Field label={`${noun} ${after === null ? 'before' : 'after'}`} text={after ?? before} />
      )}
      <div class="columns">
        <Side label="Before" result={pair.before} />
        <Side label="After" result={pair.after} />
      </div>
    </>
  );
}

function Outcome({ result }: { result?: CaseResult }): VNode {
  return result ? (
    <StatusIcon status={result.status} />
  ) : (
    <span class="status-icon absent" role="img" aria-label="absent" />
  );
}

/** Two runs side by side. Like `RunView`, it fills its parent. */
export function CompareView({ comparison }: { comparison: Comparison }): VNode {
  const { status, unchanged } = comparison;
  const { q, change: wanted } = route.value.params;
  const groups = useMemo(() => {
    const found = searchFor(q);
    return CHANGES.map((group) => ({
      ...group,
      pairs: comparison[group.change]
        .filter((pair) => found(latest(pair)))
        .sort((a, b) => byStatus(latest(a), latest(b))),
    }));
  }, [comparison, q]);
  const items = useMemo(
    () => groups.flatMap(({ change, pairs }) => (!wanted || change === wanted ? pairs : [])),
    [groups, wanted],
  );
  return (
    <div class="view">
      <Verdict
        status={status}
        title={COMPARISON_VERDICTS[status]}
        reasons={[...comparisonReasons(comparison), `${counted(unchanged, 'case')} did not change.`]}
      >
        <div class="columns run-cards">
          <RunCard label="Before" run={comparison.before} />
          <RunCard label="After" run={comparison.after} />
        </div>
      </Verdict>
      <CaseList
        items={items}
        empty="No case changed"
        toolbar={
          <>
            <SearchBox label="Search changes" />
            <Chips
              param="change"
              chips={groups.map(({ change, label, status: tone, pairs }) => ({
                value: change,
                label,
                tone,
                count: pairs.length,
              }))}
            />
          </>
        }
        row={(pair) => (
          <>
            <span class="outcomes">
              <Outcome result={pair.before} />→<Outcome result={pair.after} />
            </span>
            <RowText of={pair} note={latest(pair).input} />
          </>
        )}
        detail={(pair) => <PairDetail pair={pair} />}
      />
    </div>
  );
}
