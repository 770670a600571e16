import type { VNode } from 'preact';
import { href } from '../../../../web/ui/router.ts';
import type { SkillPage } from '../../wire.ts';
import { api } from '../api.ts';
import { SLOW_MS, useResource } from '../hooks.ts';
import { RunEvals } from '../job.tsx';
import { type Crumb, PendingView, TabbedViews, View } from '../parts.tsx';
import { SkillOverviewTab, SkillRunsTab } from './skill-overview.tsx';
import { StandingBadges } from './standing.tsx';
import { Demote, Promote } from './tier-dialogs.tsx';
import { TrySkill } from './try-skill.tsx';

const CRUMBS: Crumb[] = [['Skills', href(['skills'])]];

export function SkillView({ name, tab }: { name: string; tab?: string }): VNode {
  const resource = useResource<SkillPage>(api`/skills/${name}`, SLOW_MS);
  const skill = resource.data;
  if (!skill) return <PendingView title={name} crumbs={CRUMBS} of={resource} />;
  const actions = (
    <>
      {skill.tier > 0 && <Demote skill={skill} />}
      <Promote skill={skill} />
      <RunEvals skill={name} />
    </>
  );
  return (
    <View
      title={name}
      crumbs={CRUMBS}
      badges={<StandingBadges skill={skill} />}
      note={skill.description}
      actions={actions}
    >
      <TabbedViews
        base={['skills', name]}
        open={tab}
        tabs={[
          { label: 'Overview', view: <SkillOverviewTab skill={skill} /> },
          { path: 'runs', label: 'Runs', count: skill.runs.length, view: <SkillRunsTab skill={skill} /> },
          ...(skill.kind === 'function'
            ? [{ path: 'try', label: 'Try it', view: <TrySkill name={name} /> }]
            : []),
        ]}
      />
    </View>
  );
}
