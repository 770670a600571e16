import type { VNode } from 'preact';
import type { AgentSummary, AgentList as Listed } from '../../../../runtime/wire.ts';
import { formatCount, formatTime } from '../../../../web/format.ts';
import { Empty, Stats } from '../../../../web/ui/layout.tsx';
import { href } from '../../../../web/ui/router.ts';
import { api, change } from '../api.ts';
import { LIVE_MS, SLOW_MS, useAction, useResource } from '../hooks.ts';
import { Body, Failure, PendingView, Problems, View } from '../parts.tsx';
import { AgentBadge, formatSuccess } from './status.tsx';

function AgentCard({
  agent: { name, description, status, reason, trigger, created_at, stats },
}: {
  agent: AgentSummary;
}): VNode {
  return (
    <li class="card padded agent-card">
      <div class="section-head">
        <h2>
          <a href={href(['agents', name])}>{name}</a>
        </h2>
        <AgentBadge status={status} />
      </div>
      <p class="muted clamp">{description || 'No description.'}</p>
      {reason && <p class="small clamp trouble">{reason.message}</p>}
      <p class="label agent-source">
        {trigger ? (
          <>
            On <code>{trigger.topic}</code>
          </>
        ) : (
          'On messages to its sessions'
        )}
      </p>
      <Stats
        values={{
          'Total runs': formatCount(stats.total_runs),
          Success: formatSuccess(stats),
          Created: formatTime(created_at),
        }}
      />
    </li>
  );
}

function UnstartedCard({ name }: { name: string }): VNode {
  const start = useAction(() => change('POST', api`/agents/${name}/restart`));
  return (
    <li class="card padded agent-card unstarted">
      <div class="section-head">
        <h2>{name}</h2>
        <button type="button" aria-busy={start.busy} onClick={() => start.start()}>
          Start
        </button>
      </div>
      <p class="muted">Its file was added after the server started.</p>
      <Failure of={start.failure} />
    </li>
  );
}

export function NoAgents(): VNode {
  return (
    <Empty title="This project has no agents yet">
      <a href={href(['chats'])}>Describe one in a chat</a>, or write <code>agents/&lt;name&gt;.toml</code>.
    </Empty>
  );
}

export function AgentList(): VNode {
  const resource = useResource<Listed>(api`/agents`, LIVE_MS);
  const { names: unstarted = [] } =
    useResource<{ names: string[] }>(api`/unstarted-agents`, SLOW_MS).data ?? {};
  if (!resource.data) return <PendingView title="Agents" of={resource} />;
  const { agents, problems } = resource.data;
  const create = (
    <a class="button primary" href={href(['chats'])}>
      + New Agent
    </a>
  );
  return (
    <View
      title="Agents"
      note="Each reacts to MQTT messages, or answers in sessions, with the skills that you promoted."
      actions={create}
    >
      <Body label="Agents">
        <Problems problems={problems} />
        {agents.length + unstarted.length > 0 ? (
          <ul class="agent-cards">
            {agents.map((agent) => (
              <AgentCard key={agent.name} agent={agent} />
            ))}
            {unstarted.map((name) => (
              <UnstartedCard key={name} name={name} />
            ))}
          </ul>
        ) : (
          <NoAgents />
        )}
      </Body>
    </View>
  );
}
