import type { VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { difference, reveal, type Span } from '../difference.ts';
import { counted } from '../format.ts';
import type { Tone } from './badge.tsx';

/** Laying out a megabyte of text takes a browser seconds, so more than this waits for a click. */
const PREVIEW_CHARACTERS = 3000;
const COPIED_MS = 1500;

/** Anyone's text, shown exactly. */
export function TextBlock({ text }: { text: string }): VNode {
  const [expanded, setExpanded] = useState(false);
  const cut = !expanded && text.length > PREVIEW_CHARACTERS;
  return (
    <div class="text-block">
      <pre dir="auto">
        {cut ? `${text.slice(0, PREVIEW_CHARACTERS)}…` : text || <span class="muted">(empty)</span>}
      </pre>
      {cut && (
        <button type="button" class="more" onClick={() => setExpanded(true)}>
          Show all {counted(text.length, 'character')}
        </button>
      )}
    </div>
  );
}

export function Field({ label, text }: { label: string; text: string | null | undefined }): VNode | null {
  if (typeof text !== 'string') return null;
  return (
    <div class="field">
      <span class="label">{label}</span>
      <TextBlock text={text} />
    </div>
  );
}

export function Command({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState(false);
  const code = useRef<HTMLElement>(null);
  async function copy(): Promise<void> {
    // A page served over plain HTTP has no clipboard; there the selection is all that can be offered.
    getSelection()?.selectAllChildren(code.current as HTMLElement);
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  return (
    <div class="command">
      <code ref={code}>{text}</code>
      <button type="button" onClick={copy} aria-live="polite">
        {copied ? 'Copied' : 'Copy'}
      </button>
    </div>
  );
}

function Side({
  label,
  spans,
  tone,
  Mark,
}: {
  label: string;
  spans: Span[];
  tone: Tone;
  Mark: 'del' | 'ins';
}): VNode {
  const draw = ({ kind, text }: Span): VNode | string => {
    if (kind === 'same') return text;
    return kind === 'gap' ? <span class="gap">{text}</span> : <Mark>{reveal(text)}</Mark>;
  };
  return (
    <div class="field" data-tone={tone}>
      <span class="label">{label}</span>
      <div class="text-block">
        <pre dir="auto">{spans.length > 0 ? spans.map(draw) : <span class="muted">(empty)</span>}</pre>
      </div>
    </div>
  );
}

/** Two texts side by side, with what differs marked. Under `labels` of their own, neither is coloured as right. */
export function DifferenceView({
  expected,
  actual,
  labels,
}: {
  expected: string;
  actual: string;
  labels?: [string, string];
}): VNode {
  const sides = useMemo(() => difference(expected, actual, PREVIEW_CHARACTERS), [expected, actual]);
  return (
    <div class="columns">
      <Side
        label={labels?.[0] ?? 'Expected'}
        tone={labels ? 'accent' : 'passed'}
        spans={sides.expected}
        Mark="del"
      />
      <Side
        label={labels?.[1] ?? 'Actual'}
        tone={labels ? 'accent' : 'failed'}
        spans={sides.actual}
        Mark="ins"
      />
    </div>
  );
}
