// New Agent: a chat beside the definition that the model proposes.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AgentChat, AgentProposal } from '../../../../authoring/agent-chat.ts';
import type { AgentDetail, ConnectorList } from '../../../../runtime/wire.ts';
import { Badge } from '../../../../web/ui/badge.tsx';
import { Empty, Scroller, Section, Stats } from '../../../../web/ui/layout.tsx';
import { href, navigate } from '../../../../web/ui/router.ts';
import { DifferenceView, TextBlock } from '../../../../web/ui/text.tsx';
import type { SkillList } from '../../wire.ts';
import { api, request, revision } from '../api.ts';
import { Chat, Message } from '../chat.tsx';
import { Composer } from '../composer.tsx';
import { useAction, useResource } from '../hooks.ts';
import { Busy, type Crumb, Disclosure, Failure, Links, PendingView, Problems, View } from '../parts.tsx';
import { ALL_AGENTS } from './agent-view.tsx';

function Materials(): VNode {
  const { connectors } = useResource<ConnectorList>(api`/connectors`).data ?? {};
  const { skills } = useResource<SkillList>(api`/skills`).data ?? {};
  const mounted = skills?.filter(({ status }) => status === 'promoted').map(({ name }) => name);
  const usable = connectors?.flatMap(({ name, kind }) => (kind ? `${name} (${kind})` : []));
  return (
    <Section
      title="What an agent can be given"
      note="The model proposes only from these. Its proposal appears here."
    >
      <div class="card padded form">
        <Stats
          values={{
            Connectors:
              usable && (usable.join(', ') || 'None. Add a broker or a database to edd.config.json.'),
          }}
        />
        <Stats
          values={{
            'Mounted skills':
              mounted &&
              (mounted.length > 0 ? (
                <Links section="skills" names={mounted} />
              ) : (
                'None. Promote a skill to mount it.'
              )),
          }}
        />
      </div>
      <Problems problems={connectors?.flatMap(({ problem }) => problem ?? []) ?? []} />
    </Section>
  );
}

function Deployed({ name }: { name: string }): VNode | null {
  const { data: agent } = useResource<AgentDetail>(api`/agents/${name}`);
  if (!agent) return null;
  return (
    <Section title={agent.file} note="As it was when the agent last started.">
      <TextBlock text={agent.toml} />
    </Section>
  );
}

function Proposal({ chat, proposal, busy }: { chat: string; proposal: AgentProposal; busy: boolean }): VNode {
  const { name, file, toml, replaces, abilities } = proposal;
  const deploy = useAction(async () => {
    const agent: AgentDetail = await (
      await request(api`/chats/${chat}/deploy`, { method: 'POST', body: { revision: proposal.revision } })
    ).json();
    navigate(href(['agents', agent.name]));
  });
  return (
    <>
      <div class="section-head">
        <h2>Proposed: {name}</h2>
        <button
          type="button"
          class="primary"
          disabled={busy}
          aria-busy={deploy.busy}
          onClick={() => deploy.start()}
        >
          Deploy Agent
        </button>
      </div>
      <Failure of={deploy.failure} />
      <ul class="card padded stack">
        {abilities.map(({ text, acts }) => (
          <li key={text}>
            {text} {acts && <Badge tone="error">Acts outside edd</Badge>}
          </li>
        ))}
      </ul>
      <Section
        title={file}
        note={
          replaces === null
            ? 'Deploying writes this file and starts the agent.'
            : 'Deploying rewrites this file and restarts the agent. Its history stays.'
        }
      >
        {replaces === null ? (
          <TextBlock text={toml} />
        ) : (
          <>
            <DifferenceView expected={replaces} actual={toml} labels={['Now', 'Proposed']} />
            <Disclosure title="The whole proposed file">
              <TextBlock text={toml} />
            </Disclosure>
          </>
        )}
      </Section>
    </>
  );
}

/** `id` is an agent's name or a draft's id. A new chat has none until its first answer. */
export function AgentChatView({ id }: { id?: string }): VNode {
  const stored = useResource<AgentChat>(id && api`/chats/${id}`);
  const [text, setText] = useState('');
  const [asked, setAsked] = useState('');
  const ask = useAction(async (signal, message: string): Promise<AgentChat> => {
    setAsked(message);
    setText('');
    try {
      const answered: AgentChat = await (
        await request(api`/chats`, { method: 'POST', body: { message, chat: id }, signal })
      ).json();
      if (id) revision.value++;
      else navigate(href(['chats', answered.id]));
      return answered;
    } catch (error) {
      setText((typed) => typed || message);
      throw error;
    }
  });
  const answered = id && ask.data?.id === id ? ask.data : undefined;
  const chat =
    answered && answered.messages.length > (stored.data?.messages.length ?? 0) ? answered : stored.data;
  if (id && !chat) return <PendingView title="Agent chat" crumbs={[ALL_AGENTS]} of={stored} />;

  const { agent, messages = [], proposal } = chat ?? {};
  const crumbs: Crumb[] = agent ? [ALL_AGENTS, [agent, href(['agents', agent])]] : [ALL_AGENTS];
  const composer = (
    <>
      <Failure of={ask.failure} />
      <Composer
        label="Message"
        placeholder={chat ? 'What should change?' : 'What should it do, and when?'}
        button="Send"
        text={text}
        onText={setText}
        busy={ask.busy}
        onSend={() => ask.start(text)}
      />
    </>
  );
  return (
    <View title={agent ? `Change ${agent}` : 'New Agent'} crumbs={crumbs}>
      <div class="workbench">
        <Chat composer={composer}>
          {messages.length === 0 && !ask.busy && (
            <Empty title={agent ? 'Say what should change' : 'Describe the automation'}>
              {!agent && 'Such as: “When a sensor reports over 8 °C, publish an alert.” '}Nothing is written
              until you deploy.
            </Empty>
          )}
          {messages.map(({ role, text: said }, index) => (
            <Message key={index} own={role === 'user'} from={role === 'user' ? 'You' : 'Model'} text={said} />
          ))}
          {ask.busy && <Message own from="You" text={asked} />}
          {ask.busy && <Busy>The model is working on it</Busy>}
        </Chat>
        <Scroller class="proposal" label="Proposal">
          {chat && proposal ? (
            <Proposal key={proposal.revision} chat={chat.id} proposal={proposal} busy={ask.busy} />
          ) : (
            <>
              <Materials />
              {agent && <Deployed name={agent} />}
            </>
          )}
        </Scroller>
      </div>
    </View>
  );
}
