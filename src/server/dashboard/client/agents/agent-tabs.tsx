import type { VNode } from 'preact';
import type { AgentDetail } from '../../../../runtime/wire.ts';
import { formatCost, formatCount, formatTime } from '../../../../web/format.ts';
import { Empty, Section, Stats } from '../../../../web/ui/layout.tsx';
import { href } from '../../../../web/ui/router.ts';
import { TextBlock } from '../../../../web/ui/text.tsx';
import { Disclosure, Links, Problems, Tiles } from '../parts.tsx';
import { RecentRuns } from './runs.tsx';
import { formatSuccess } from './status.tsx';

type Props = { agent: AgentDetail };

export function OverviewTab({ agent }: Props): VNode {
  const { name, stats, limits, file } = agent;
  return (
    <>
      <Problems problems={agent.warnings.map((message) => ({ code: 'NO_EFFECT', message }))} />
      <Tiles
        values={{
          'Total Runs': formatCount(stats.total_runs),
          'Success Rate': formatSuccess(stats),
          'Total Cost': formatCost(stats.total_cost_usd),
          Queued: formatCount(stats.queued),
        }}
      />
      <section class="section">
        <div class="section-head">
          <h2>Recent Runs</h2>
          <a href={href(['agents', name, 'runs'])}>View all runs →</a>
        </div>
        <RecentRuns agent={agent} />
      </section>
      <Section title="Settings">
        <div class="card padded">
          <Stats
            values={{
              Model: agent.model,
              'Run timeout': `${formatCount(limits.run_timeout_s)} s`,
              'Runs at once': formatCount(limits.concurrency),
              'Spent today': `${formatCost(stats.today_cost_usd)} of ${formatCost(limits.daily_cost_usd)}`,
              Created: formatTime(agent.created_at),
              File: file,
            }}
          />
        </div>
        <Disclosure title="Agent Definition" note="JSON, with its defaults">
          <TextBlock text={JSON.stringify(agent.definition, null, 2)} />
        </Disclosure>
      </Section>
    </>
  );
}

export function TriggerTab({ agent: { name, trigger } }: Props): VNode {
  if (!trigger) {
    return (
      <Empty title="This agent has no trigger">
        It runs when it is <a href={href(['sessions', name])}>sent a message</a>. Add <code>[trigger]</code>{' '}
        to its file to run it on MQTT messages.
      </Empty>
    );
  }
  return (
    <Section title="Trigger" note="Each message that matches the topic filter starts one run.">
      <div class="card padded">
        <Stats
          values={{
            Kind: trigger.kind,
            'Trigger Topic': <code>{trigger.topic}</code>,
            QoS: trigger.qos,
            Connector: trigger.connector,
          }}
        />
      </div>
    </Section>
  );
}

export function ToolsTab({ agent: { tools, skills } }: Props): VNode {
  if (tools.length + skills.length === 0) {
    return (
      <Empty title="This agent has no tools">
        Add <code>skills</code> or <code>[[tools]]</code> to its file.
      </Empty>
    );
  }
  return (
    <>
      {tools.length > 0 && (
        <Section title="Tools" note="These limits hold whatever a message tells the model.">
          {tools.map(({ name, ...settings }) => (
            <Disclosure
              key={name}
              title={name}
              note={[
                settings.connector,
                settings.allowed_topics?.join(', '),
                settings.max_rows && `${formatCount(settings.max_rows)} rows at most`,
              ]
                .filter(Boolean)
                .join(' · ')}
            >
              <TextBlock text={JSON.stringify(settings, null, 2)} />
            </Disclosure>
          ))}
        </Section>
      )}
      {skills.length > 0 && (
        <Section
          title="Skills"
          note="The agent runs them as they were when it started. Restart it to take up a later promotion or demotion."
        >
          <div class="card padded">
            <Links section="skills" names={skills} />
          </div>
        </Section>
      )}
    </>
  );
}

export function PromptTab({ agent: { prompt, file } }: Props): VNode {
  if (!prompt) return <Empty title="This agent has no prompt of its own" />;
  return (
    <div class="readable">
      <Section
        title="Prompt"
        note={`To change it, reopen the agent's chat and deploy again, or edit ${file} and restart.`}
      >
        <TextBlock text={prompt} />
      </Section>
    </div>
  );
}
