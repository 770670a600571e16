import type { VNode } from 'preact';
import type { SkillOverview } from '../../../../promotion/overview.ts';
import { counted, formatCost, formatCount } from '../../../../web/format.ts';
import { matcher } from '../../../../web/search.ts';
import { Bars } from '../../../../web/ui/chart.tsx';
import { SearchBox } from '../../../../web/ui/filters.tsx';
import { Empty, Tabs } from '../../../../web/ui/layout.tsx';
import { href, route } from '../../../../web/ui/router.ts';
import { Table } from '../../../../web/ui/table.tsx';
import { LISTED_RUNS, type SkillList as Listed } from '../../wire.ts';
import { api } from '../api.ts';
import { SLOW_MS, useResource } from '../hooks.ts';
import { RunEvals } from '../job.tsx';
import { Body, PendingView, Problems, View } from '../parts.tsx';
import { formatPassRate, passRatePoints, StandingBadges, standingOf } from './standing.tsx';
import { TryQuery } from './try-query.tsx';

function Trend({ skill: { name, runs } }: { skill: SkillOverview }): VNode {
  const [last] = runs;
  if (!last) return <span class="muted">Never run</span>;
  return (
    <div class="trend">
      <Bars
        label={`Pass rate of the last ${counted(runs.length, 'run')}`}
        points={passRatePoints(name, runs)}
        max={1}
        slots={LISTED_RUNS}
      />
      <a class="trend-rate" href={href(['evals', last.id], { skill: name })}>
        {formatPassRate(last.summary)}
      </a>
    </div>
  );
}

function Skills({ skills }: { skills: SkillOverview[] }): VNode {
  const matches = matcher(route.value.params.q);
  const found = skills.filter((skill) =>
    matches(`${skill.name} ${skill.description} ${standingOf(skill).label}`),
  );
  return (
    <div class="stack skill-table">
      <div class="filters">
        <SearchBox label="Search skills" />
      </div>
      {found.length === 0 ? (
        <Empty title="No skill matches" />
      ) : (
        <Table
          label="Skills"
          items={found}
          columns={[
            {
              head: 'Skill',
              cell: ({ name, description }) => (
                <>
                  <a href={href(['skills', name])}>
                    <strong>{name}</strong>
                  </a>
                  <p class="muted small clamp">{description}</p>
                </>
              ),
            },
            {
              head: 'Standing',
              cell: (skill) => (
                <>
                  <StandingBadges skill={skill} />
                  <p class="muted small clamp">{standingOf(skill).why}</p>
                </>
              ),
            },
            { head: 'Pass rate', cell: (skill) => <Trend skill={skill} /> },
            {
              head: 'Last cost',
              numeric: true,
              cell: ({ runs: [last] }) => (last ? formatCost(last.usage.cost_usd) : '–'),
            },
          ]}
        />
      )}
    </div>
  );
}

export function SkillList(): VNode {
  const resource = useResource<Listed>(api`/skills`, SLOW_MS);
  if (!resource.data) return <PendingView title="Skills" of={resource} />;
  const { skills, problems } = resource.data;
  if (skills.length === 0) {
    return (
      <View title="Skills">
        <Body label="Skills">
          <Problems problems={problems} />
          <Empty title="This project has no skills yet">
            Run <code>edd init</code> for an example, or <code>edd new &lt;name&gt;</code> for your own. It
            will appear here.
          </Empty>
        </Body>
      </View>
    );
  }
  const mounted = skills.filter(({ status }) => status === 'promoted').length;
  const trying = route.value.params.tab === 'query';
  return (
    <View
      title="Skills"
      note={`${formatCount(mounted)} of ${counted(skills.length, 'skill')} mounted for agents to use.`}
      actions={<RunEvals />}
    >
      <Tabs
        label="Skills"
        tabs={[
          { label: 'All skills', count: skills.length, href: href(['skills']), current: !trying },
          { label: 'Try a query', href: href(['skills'], { tab: 'query' }), current: trying },
        ]}
      />
      <Body label="Skills">
        <Problems problems={problems} />
        {trying ? <TryQuery /> : <Skills skills={skills} />}
      </Body>
    </View>
  );
}
