import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { TextBlock } from '../../../web/ui/text.tsx';

const NEAR_END_PX = 60;

export function Message({
  from,
  own,
  text,
  children,
}: {
  from: string;
  own?: boolean;
  text: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class={own ? 'message own' : 'message'}>
      <span class="label">{from}</span>
      <TextBlock text={text} />
      {children}
    </div>
  );
}

/** Messages above a composer. It follows new ones, unless its reader has scrolled back. */
export function Chat({
  composer,
  children,
}: {
  composer: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  const log = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current) log.current?.scrollTo({ top: log.current.scrollHeight });
  });
  return (
    <div class="chat">
      <div
        ref={log}
        class="chat-log"
        role="log"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll it.
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          atEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
        }}
      >
        {children}
      </div>
      <div class="chat-foot stack">{composer}</div>
    </div>
  );
}
