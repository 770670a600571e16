import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { AgentList, Session, SessionPage } from '../../../../runtime/wire.ts';
import { counted, formatTime } from '../../../../web/format.ts';
import { Empty, Split } from '../../../../web/ui/layout.tsx';
import { href, navigate, route } from '../../../../web/ui/router.ts';
import { VirtualList } from '../../../../web/ui/virtual-list.tsx';
import { NoAgents } from '../agents/agent-list.tsx';
import { shortId } from '../agents/runs.tsx';
import { AgentBadge } from '../agents/status.tsx';
import { api } from '../api.ts';
import { SLOW_MS, useResource } from '../hooks.ts';
import { usePaged } from '../paged.ts';
import { Body, Pending, PendingView, View } from '../parts.tsx';
import { Conversation, isTriggered } from './conversation.tsx';

const ROW_HEIGHT = 54;
const PAGE_SESSIONS = 100;

function SessionList({ agent, open }: { agent: string; open?: string }): VNode {
  const paged = usePaged(
    api`/agents/${agent}/sessions?limit=${PAGE_SESSIONS}`,
    (page: SessionPage) => page.sessions,
  );
  if (!paged.data) {
    return (
      <div class="padded">
        <Pending of={paged} />
      </div>
    );
  }
  if (paged.data.length === 0) return <Empty title="No sessions yet" />;
  const show = ({ id }: Session): void => navigate(href(['sessions', agent, id]));
  return (
    <VirtualList
      label="Sessions"
      items={paged.data}
      rowHeight={ROW_HEIGHT}
      selected={paged.data.findIndex(({ id }) => id === open)}
      onSelect={show}
      onOpen={show}
      onEnd={paged.more}
    >
      {({ id, runs, updated_at }) => (
        <>
          <span class="row-text">
            <strong>{isTriggered(id) ? `MQTT ${shortId(id)}` : id}</strong>
            <span class="muted">{formatTime(updated_at)}</span>
          </span>
          <span class="row-aside">{counted(runs, 'run')}</span>
        </>
      )}
    </VirtualList>
  );
}

const newId = (): string => `chat-${crypto.randomUUID().slice(0, 8)}`;

/** The session in the address, or else an unused id. A new session keeps its view when it gains its address. */
function useSessionId(named?: string): string {
  const unused = useRef(newId());
  if (named === unused.current) unused.current = newId();
  return named ?? unused.current;
}

export function SessionsView({ agent: named, session }: { agent?: string; session?: string }): VNode {
  const resource = useResource<AgentList>(api`/agents`, SLOW_MS);
  const id = useSessionId(session);
  if (!resource.data) return <PendingView title="Sessions" of={resource} />;
  const { agents } = resource.data;
  const agent = named ?? (agents.find(({ trigger }) => !trigger) ?? agents[0])?.name;
  if (!agent) {
    return (
      <View title="Sessions">
        <Body label="Sessions">
          <NoAgents />
        </Body>
      </View>
    );
  }
  const status = agents.find(({ name }) => name === agent)?.status;
  const list = (
    <>
      <div class="toolbar">
        <select
          aria-label="Agent"
          value={agent}
          onChange={(event) => navigate(href(['sessions', event.currentTarget.value]))}
        >
          {agents.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        <a class="button" href={href(['sessions', agent], { open: '1' })}>
          New session
        </a>
      </div>
      <SessionList agent={agent} open={session} />
    </>
  );
  const actions = (
    <>
      <a href={href(['agents', agent])}>{agent}</a>
      {status && <AgentBadge status={status} />}
    </>
  );
  return (
    <View title="Sessions" actions={actions}>
      <Split list={list} open={!!(session ?? route.value.params.open)} backHref={href(['sessions', agent])}>
        <div class="split-detail conversation">
          <Conversation key={`${agent}/${id}`} agent={agent} session={id} isNew={!session} />
        </div>
      </Split>
    </View>
  );
}
