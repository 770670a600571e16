import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { TimelineEvent, TimelineStep } from '../core/timeline.ts';
import { counted, formatCost, formatDuration, formatTokens, STATUS_MARKS } from './format.ts';
import type { Tone } from './ui/badge.tsx';
import { Field } from './ui/text.tsx';

const PAGE_STEPS = 200;
const SUMMARY_CHARACTERS = 200;
const BAD_ENDS = ['failed', 'error'];

interface Drawing {
  tone: Tone;
  summary: string;
  /** Shown when the step is opened. */
  fields: [label: string, text: string | undefined][];
}

const pretty = (value: unknown): string => JSON.stringify(value, null, 2);

function drawingOf(step: TimelineStep): Drawing {
  const saying = (tone: Tone, label: string, text: string): Drawing => ({
    tone,
    summary: text,
    fields: [[label, text]],
  });
  const listing = (label: string, names: string[]): Drawing =>
    saying('neutral', label, names.join(', ') || 'None');
  switch (step.type) {
    case 'trigger':
      return {
        tone: 'accent',
        summary: step.topic,
        fields: [
          ['Topic', step.topic],
          ['Payload', step.payload],
        ],
      };
    case 'bundle_loaded':
      return listing('Skills', step.skills);
    case 'context_loaded':
      return saying('neutral', 'History', counted(step.messages, 'earlier message'));
    case 'tools_resolved':
      return listing('Tools', step.tools);
    case 'system_init':
      return saying('neutral', 'System prompt', step.prompt);
    case 'user_message':
      return saying('accent', 'Message', step.text);
    case 'llm_call':
      return {
        tone: 'accent',
        summary: step.calls.length > 0 ? `Calls ${step.calls.map(({ name }) => name).join(', ')}` : step.text,
        fields: [
          [
            'Model',
            `${step.model} · tokens ${formatTokens(step.usage)} · ${step.usage.cached > 0 ? 'cached' : formatCost(step.usage.cost_usd)}`,
          ],
          ['Reply', step.text || undefined],
          ...step.calls.map(({ name, args }): [string, string] => [`Call to ${name}`, pretty(args)]),
        ],
      };
    case 'tool_result':
      return {
        tone: step.ok ? 'passed' : 'failed',
        summary: `${STATUS_MARKS[step.ok ? 'passed' : 'failed']} ${step.name}${step.ok ? '' : ' failed'}: ${step.result}`,
        fields: [
          ['Arguments', pretty(step.args)],
          [step.ok ? 'Result' : 'Error', step.result],
        ],
      };
    case 'log':
      return saying('neutral', 'Printed', step.text);
    case 'response':
      return saying('accent', 'Response', step.text);
    case 'run_end':
      return {
        tone: step.error || BAD_ENDS.includes(step.status) ? 'failed' : 'neutral',
        summary: step.error ? `${step.status}: ${step.error}` : step.status,
        fields: [
          ['Status', step.status],
          ['Error', step.error],
        ],
      };
  }
}

interface StepProps {
  event: TimelineEvent;
  start: number;
  /** How many model calls there have been, this one included. */
  call: number;
  expanded: boolean;
}

function Step({ event, start, call, expanded }: StepProps): VNode {
  const [open, setOpen] = useState(expanded);
  const { tone, summary, fields } = drawingOf(event);
  return (
    <li class="step" data-tone={tone}>
      <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <span class="step-label">{event.type.replace('_', ' ').toUpperCase()}</span>
          <span class="step-summary">{summary.slice(0, SUMMARY_CHARACTERS)}</span>
          {event.type === 'llm_call' && (
            <span class="badge">
              #{call} · {formatTokens(event.usage)}
            </span>
          )}
          {'duration_ms' in event && <span class="badge">{formatDuration(event.duration_ms)}</span>}
          <span class="step-time">+{((event.at - start) / 1000).toFixed(2)} s</span>
        </summary>
        {open && (
          <div class="stack">
            {fields.map(([label, text], index) => (
              <Field key={index} label={label} text={text} />
            ))}
          </div>
        )}
      </details>
    </li>
  );
}

/** The steps of an eval case or of an agent's run. `events` may grow while it is shown. */
export function Timeline({ events }: { events: readonly TimelineEvent[] }): VNode {
  const [expanded, setExpanded] = useState(false);
  const [shown, setShown] = useState(PAGE_STEPS);
  let calls = 0;
  return (
    <section class="section timeline">
      <div class="section-head">
        <h2>Timeline</h2>
        <button type="button" onClick={() => setExpanded(!expanded)}>
          {expanded ? 'Collapse all' : 'Expand all'}
        </button>
      </div>
      <ol key={expanded} class="card">
        {events.slice(0, shown).map((event, index) => (
          <Step
            key={index}
            event={event}
            start={events[0]?.at ?? 0}
            call={event.type === 'llm_call' ? ++calls : calls}
            expanded={expanded}
          />
        ))}
      </ol>
      {events.length > shown && (
        <button type="button" onClick={() => setShown(shown + PAGE_STEPS)}>
          Show more ({counted(events.length - shown, 'step')} left)
        </button>
      )}
    </section>
  );
}
