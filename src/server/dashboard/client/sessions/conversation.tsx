import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Json } from '../../../../core/json.ts';
import type { TimelineStep } from '../../../../core/timeline.ts';
import type { PlatformEvent } from '../../../../runtime/events.ts';
import type { SessionEvent, TriggerMessage } from '../../../../runtime/wire.ts';
import { Badge } from '../../../../web/ui/badge.tsx';
import { Empty } from '../../../../web/ui/layout.tsx';
import { href, navigate } from '../../../../web/ui/router.ts';
import { TextBlock } from '../../../../web/ui/text.tsx';
import { api, change, stream } from '../api.ts';
import { Chat, Message } from '../chat.tsx';
import { Composer } from '../composer.tsx';
import { useAction } from '../hooks.ts';
import { Busy, Disclosure, Failure } from '../parts.tsx';
import { useSessionEvents } from './session-events.ts';

const PAGE_EVENTS = 500;

const pretty = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));

export const isTriggered = (session: string): boolean => session.startsWith('~');

function Entry({ agent, stored }: { agent: string; stored: SessionEvent }): VNode | null {
  const event = stored as unknown as PlatformEvent;
  const timeline = (
    <a class="small" href={href(['agents', agent, 'runs', stored.run_id])}>
      Timeline
    </a>
  );
  switch (event.type) {
    case 'input.message': {
      if (!event.data.triggered) return <Message own from="You" text={pretty(event.data.message)} />;
      const { topic, payload } = event.data.message as TriggerMessage;
      return <Message own from={topic} text={payload} />;
    }
    case 'output.message':
      return (
        <div class="streamed">
          <TextBlock text={pretty(event.data.value)} />
        </div>
      );
    case 'run.step': {
      const step = event.data as TimelineStep;
      if (step.type !== 'tool_result') return null;
      return (
        <Disclosure title={step.name} note={step.ok ? 'was called' : 'was called, and failed'}>
          <TextBlock text={pretty(step.args)} />
          <TextBlock text={step.result} />
        </Disclosure>
      );
    }
    case 'turn.completed':
    case 'turn.input_required':
      return (
        <Message from={agent} text={pretty(event.data.value)}>
          {event.type === 'turn.completed' &&
            event.data.sources?.map(({ title, url }) => (
              <span key={url} class="label">
                {title}: {url}
              </span>
            ))}
          <span class="inline">
            {event.type === 'turn.input_required' && <Badge tone="error">Asked for input</Badge>}
            {timeline}
          </span>
        </Message>
      );
    case 'turn.failed':
      return (
        <div class="message">
          <Failure of={event.data.error} tone={event.data.status === 'cancelled' ? 'neutral' : 'failed'} />
          {timeline}
        </div>
      );
    default:
      return null;
  }
}

/** `session` has no events until its first message, when it also gets its address. */
export function Conversation({
  agent,
  session,
  isNew,
}: {
  agent: string;
  session: string;
  isNew: boolean;
}): VNode {
  const { events, failure } = useSessionEvents(agent, session);
  const [text, setText] = useState('');
  const [shown, setShown] = useState(PAGE_EVENTS);
  const send = useAction(async (signal, message: string) => {
    let taken = false;
    await stream(
      api`/agents/${agent}/sessions/${session}/messages`,
      { method: 'POST', body: { message }, signal },
      () => {
        if (taken) return;
        taken = true;
        // Until now the text stayed in the box, so that a refusal loses nothing.
        setText((typed) => (typed === message ? '' : typed));
        if (isNew) navigate(href(['sessions', agent, session]));
      },
    );
  });
  const last = events.at(-1);
  const working = last && !last.type.startsWith('turn.') ? last.run_id : undefined;
  const cancel = useAction((_, run: string) => change('POST', api`/agents/${agent}/runs/${run}/cancel`));
  const asking = last?.type === 'turn.input_required';
  const composer = isTriggered(session) ? (
    <p class="muted">An MQTT message started this session, so it takes no others.</p>
  ) : (
    <>
      <Failure of={send.failure ?? cancel.failure ?? failure} />
      {asking && (
        <p class="asking" data-tone="error" role="status">
          {agent} is waiting for your answer.
        </p>
      )}
      <Composer
        label="Message"
        placeholder={asking ? 'Your answer' : `Message ${agent}`}
        button={asking ? 'Answer' : 'Send'}
        text={text}
        onText={setText}
        busy={send.busy}
        onSend={() => send.start(text)}
      >
        {working && (
          <button type="button" class="danger" onClick={() => cancel.start(working)}>
            Cancel run
          </button>
        )}
      </Composer>
    </>
  );
  return (
    <Chat composer={composer}>
      {events.length > shown && (
        <button type="button" onClick={() => setShown(shown + PAGE_EVENTS)}>
          Show earlier messages
        </button>
      )}
      {events.length === 0 && isNew && (
        <Empty title={`Talk to ${agent}`}>
          Its tools are real here: what it publishes or queries is not mocked.
        </Empty>
      )}
      {events.slice(-shown).map((event) => (
        <Entry key={event.seq} agent={agent} stored={event} />
      ))}
      {(working || send.busy) && <Busy>{working ? `${agent} is working` : 'Sending'}</Busy>}
    </Chat>
  );
}
