import type { ComponentChildren, VNode } from 'preact';
import type { CaseResult, CheckResult } from '../../evals/results.ts';
import { formatCost, formatDuration, formatTokens, usedModel } from '../format.ts';
import type { ShownCase } from '../page-data.ts';
import { Timeline } from '../timeline.tsx';
import { Badge, StatusIcon } from '../ui/badge.tsx';
import { Callout, Section, Stats } from '../ui/layout.tsx';
import { Command, DifferenceView, Field } from '../ui/text.tsx';
import { type CaseRef, caseTitle, formatSelected, printedText, trialsText } from '../wording.ts';

const statusOf = (passed: boolean): 'passed' | 'failed' => (passed ? 'passed' : 'failed');

function Check({ check: { name, passed, score, detail, expected, actual } }: { check: CheckResult }): VNode {
  return (
    <li class="check stack">
      <div class="check-head">
        <StatusIcon status={statusOf(passed)} />
        <div>
          <strong>{name}</strong>
          {detail && <p class="muted">{detail}</p>}
        </div>
        {score > 0 && score < 1 && <Badge>score {score.toFixed(2)}</Badge>}
      </div>
      {expected !== undefined && actual !== undefined ? (
        <DifferenceView expected={expected} actual={actual} />
      ) : (
        <>
          <Field label="Expected" text={expected} />
          <Field label="Actual" text={actual} />
        </>
      )}
    </li>
  );
}

/** Failed checks first. A judge's evidence is its check's detail. */
export function Checks({ checks }: { checks: CheckResult[] }): VNode | null {
  if (checks.length === 0) return null;
  return (
    <ul class="card checks">
      {checks
        .toSorted((a, b) => Number(a.passed) - Number(b.passed))
        .map((check, index) => (
          <Check key={index} check={check} />
        ))}
    </ul>
  );
}

function Trials({ result }: { result: CaseResult }): VNode {
  return (
    <Section title="Trials" note={`${trialsText(result)}.`}>
      <ol class="trials">
        {result.trials?.map(({ passed, selected }, index) => (
          <li key={index} class="card">
            <StatusIcon status={statusOf(passed)} />
            {selected ? formatSelected(selected) : `Trial ${index + 1}`}
          </li>
        ))}
      </ol>
    </Section>
  );
}

export function CaseHeading({ of, children }: { of: CaseRef; children: ComponentChildren }): VNode {
  return (
    <div class="case-heading">
      <h2>
        {caseTitle(of)}
        {children}
      </h2>
      <p class="muted">{of.evalset}</p>
    </div>
  );
}

export function Reason({ result: { reason, status } }: { result: CaseResult }): VNode | null {
  return reason ? (
    <Callout tone={status} title={reason.message}>
      {reason.hint}
    </Callout>
  ) : null;
}

export function CaseDetail({ result }: { result: ShownCase }): VNode {
  const { status, kind, usage, checks, selected, baseline, trials = [], timeline = [] } = result;
  const outputShown = checks.some(({ actual }) => actual === result.output);
  return (
    <>
      <CaseHeading of={result}>
        <Badge tone={status}>{status}</Badge>
      </CaseHeading>
      <Stats
        values={{
          Kind: kind,
          'Should trigger': result.should_trigger !== undefined && (result.should_trigger ? 'Yes' : 'No'),
          Chose: selected && formatSelected(selected),
          Time: formatDuration(result.duration_ms),
          Tokens: usedModel(usage) && formatTokens(usage),
          Cost: usedModel(usage) && formatCost(usage.cost_usd),
        }}
      />
      <Reason result={result} />
      {result.hint && (
        <Callout tone="accent" title="A hint from the keyword screen, not a verdict">
          {result.hint}
        </Callout>
      )}
      {result.lost_to_budget && (
        <Callout tone="error" title="Lost to the listing budget">
          This case passes when the listing is not cut.
        </Callout>
      )}
      <Field label={kind === 'trigger' ? 'Query' : 'Input'} text={result.input} />
      {!outputShown && (kind === 'unit' || !!result.output) && <Field label="Output" text={result.output} />}
      {checks.length > 0 && (
        <Section title="Checks">
          <Checks checks={checks} />
        </Section>
      )}
      {result.rerun && <Command text={result.rerun} />}
      <Field label="Printed" text={printedText(result) || null} />
      {trials.length > 1 && <Trials result={result} />}
      {baseline && (
        <Section title={`Without the skill: ${baseline.status}`}>
          <Checks checks={baseline.checks} />
        </Section>
      )}
      {timeline.some(({ type }) => type !== 'log') && <Timeline events={timeline} />}
    </>
  );
}
