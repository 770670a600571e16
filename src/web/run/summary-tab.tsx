import type { VNode } from 'preact';
import type { BaselineResult, EvalsetResult, RunReport } from '../../evals/results.ts';
import {
  counted,
  formatCost,
  formatCount,
  formatGain,
  formatPercent,
  formatTally,
  usedModel,
} from '../format.ts';
import { RateMeter, StatusIcon } from '../ui/badge.tsx';
import { Callout, Scroller, Section } from '../ui/layout.tsx';
import { hrefHere } from '../ui/router.ts';
import { type Column, Table } from '../ui/table.tsx';
import { type CaseRef, caseTitle, NO_SKILL, worstFirst } from '../wording.ts';
import { caseParam } from './case-filter.ts';

const CASE_COLUMN: Column<CaseRef> = {
  head: 'Case',
  cell: (ref) => <a href={hrefHere({ case: caseParam(ref), open: '1' })}>{caseTitle(ref)}</a>,
};

function EvalsetName({ set: { status, skill, evalset, kind } }: { set: EvalsetResult }): VNode {
  return (
    <div class="named">
      <StatusIcon status={status} />
      <span class="row-text">
        <a href={hrefHere({ skill: skill ?? NO_SKILL, kind, evalset })}>
          {skill ?? NO_SKILL} · {kind}
        </a>
        <span class="muted" title={evalset}>
          {evalset}
        </span>
      </span>
    </div>
  );
}

function Evalsets({ evalsets }: { evalsets: EvalsetResult[] }): VNode {
  const rate = (head: string, key: 'accuracy' | 'recall' | 'specificity'): Column<EvalsetResult>[] =>
    evalsets.some((set) => set[key]) ? [{ head, cell: (set) => <RateMeter rate={set[key]} /> }] : [];
  const passK: Column<EvalsetResult> = {
    head: 'Every trial',
    numeric: true,
    cell: ({ pass_k }) =>
      pass_k && (
        <>
          <span class="muted">pass^{pass_k.k}</span> {formatPercent(pass_k.value)}
        </>
      ),
  };
  return (
    <Section
      title="Evalsets"
      note="Rates are over the cases that have a verdict. The bars are their 95% intervals."
    >
      <Table
        label="Evalsets"
        items={worstFirst(evalsets)}
        columns={[
          { head: 'Evalset', cell: (set) => <EvalsetName set={set} /> },
          { head: 'Cases', cell: ({ summary }) => formatTally(summary) },
          ...rate('Accuracy', 'accuracy'),
          ...rate('Recall', 'recall'),
          ...rate('Specificity', 'specificity'),
          ...(evalsets.some((set) => set.pass_k) ? [passK] : []),
          { head: 'Needs', numeric: true, cell: ({ threshold }) => formatPercent(threshold) },
        ]}
      />
    </Section>
  );
}

function Baselines({ baselines }: { baselines: BaselineResult[] }): VNode {
  const idle = baselines.flatMap(({ skill, pass_either_way }) =>
    pass_either_way.map((check) => ({ skill, ...check })),
  );
  return (
    <>
      <Section title="Gain over the baseline">
        <Table
          label="Gain over the baseline"
          items={baselines}
          columns={[
            { head: 'Skill', cell: ({ skill }) => <strong>{skill}</strong> },
            { head: 'With the skill', cell: (item) => <RateMeter rate={item.with_skill} /> },
            { head: 'Without', cell: (item) => <RateMeter rate={item.without_skill} /> },
            { head: 'Gain', numeric: true, cell: (item) => formatGain(item.with_skill, item.without_skill) },
          ]}
        />
      </Section>
      {idle.length > 0 && (
        <Section title="Checks that pass either way" note="They say nothing about the skill.">
          <Table
            label="Checks that pass either way"
            items={idle}
            columns={[CASE_COLUMN, { head: 'Check', cell: ({ check }) => check }]}
          />
        </Section>
      )}
    </>
  );
}

function Costs({ skills }: { skills: RunReport['skills'] }): VNode {
  const counts = {
    Requests: 'requests',
    Cached: 'cached',
    'Tokens in': 'input_tokens',
    'Tokens out': 'output_tokens',
  } as const;
  type Skill = (typeof skills)[number];
  return (
    <Section title="Cost by skill">
      <Table
        label="Cost by skill"
        items={skills}
        columns={[
          { head: 'Skill', cell: ({ name }) => <a href={hrefHere({ skill: name })}>{name}</a> },
          ...Object.entries(counts).map(([head, key]) => ({
            head,
            numeric: true,
            cell: ({ usage }: Skill) => formatCount(usage[key]),
          })),
          { head: 'Cost', numeric: true, cell: ({ usage }) => formatCost(usage.cost_usd) },
        ]}
      />
    </Section>
  );
}

export function SummaryTab({ run }: { run: RunReport }): VNode {
  const { listing, problems, baselines = [] } = run;
  const lost = run.cases.filter((result) => result.lost_to_budget);
  const spenders = run.skills.filter(({ usage }) => usedModel(usage));
  return (
    <Scroller class="page" label="Summary">
      {problems.length > 0 && (
        <Section title="Problems">
          {problems.map(({ severity, file, line, message, hint }, index) => (
            <Callout key={index} tone={severity === 'error' ? 'failed' : 'error'} title={message}>
              {[line ? `${file}:${line}` : file, hint].filter(Boolean).join('\n')}
            </Callout>
          ))}
        </Section>
      )}
      <Evalsets evalsets={run.evalsets} />
      {listing && (
        <Section
          title="Lost to the listing budget"
          note={`${counted(listing.budget, 'character')} cut ${counted(listing.cut.length, 'skill')}, and cost ${counted(lost.length, 'case')}.`}
        >
          {lost.length > 0 && (
            <Table
              label="Cases lost to the listing budget"
              items={lost}
              columns={[CASE_COLUMN, { head: 'Query', cell: ({ input }) => input }]}
            />
          )}
        </Section>
      )}
      {baselines.length > 0 && <Baselines baselines={baselines} />}
      {spenders.length > 0 && <Costs skills={spenders} />}
    </Scroller>
  );
}
