import type { VNode } from 'preact';
import type { AgentDetail } from '../../../../runtime/wire.ts';
import { href } from '../../../../web/ui/router.ts';
import { api, change } from '../api.ts';
import { LIVE_MS, useAction, useResource } from '../hooks.ts';
import { type Crumb, Failure, PendingView, TabbedViews, View } from '../parts.tsx';
import { DeleteAgent, EditAgent } from './agent-actions.tsx';
import { OverviewTab, PromptTab, ToolsTab, TriggerTab } from './agent-tabs.tsx';
import { AllRuns } from './runs.tsx';
import { AgentBadge } from './status.tsx';

export const ALL_AGENTS: Crumb = ['Agents', href(['agents'])];

export function AgentView({ name, tab }: { name: string; tab?: string }): VNode {
  const resource = useResource<AgentDetail>(api`/agents/${name}`, LIVE_MS);
  const control = useAction((_, verb: 'stop' | 'restart') => change('POST', api`/agents/${name}/${verb}`));
  const agent = resource.data;
  if (!agent) return <PendingView title={name} crumbs={[ALL_AGENTS]} of={resource} />;
  const { status, reason } = agent;
  const actions = (
    <>
      <a class="button" href={href(['sessions', name])}>
        Talk to it
      </a>
      <a class="button" href={href(['chats', name])}>
        Change in chat
      </a>
      <EditAgent agent={agent} />
      {(status === 'running' || status === 'starting') && (
        <button type="button" onClick={() => control.start('stop')}>
          Stop
        </button>
      )}
      <button type="button" aria-busy={control.busy} onClick={() => control.start('restart')}>
        Restart
      </button>
      <DeleteAgent agent={agent} />
    </>
  );
  const trouble = control.failure ?? reason;
  return (
    <View
      title={name}
      crumbs={[ALL_AGENTS]}
      badges={<AgentBadge status={status} />}
      note={agent.description}
      actions={actions}
    >
      {trouble && (
        <div class="notice">
          <Failure of={trouble} tone={control.failure || status === 'failed' ? 'failed' : 'error'} />
        </div>
      )}
      <TabbedViews
        base={['agents', name]}
        open={tab}
        tabs={[
          { label: 'Overview', view: <OverviewTab agent={agent} /> },
          { path: 'runs', label: 'Runs', view: <AllRuns agent={agent} /> },
          { path: 'trigger', label: 'Trigger', view: <TriggerTab agent={agent} /> },
          { path: 'tools', label: 'Tools', view: <ToolsTab agent={agent} /> },
          { path: 'prompt', label: 'Prompt', view: <PromptTab agent={agent} /> },
        ]}
      />
    </View>
  );
}
