import type { VNode } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { Empty, Shell } from '../../../web/ui/layout.tsx';
import { href, route } from '../../../web/ui/router.ts';
import type { ProjectInfo } from '../wire.ts';
import { AgentChatView } from './agents/agent-chat.tsx';
import { AgentList } from './agents/agent-list.tsx';
import { AgentRun } from './agents/agent-run.tsx';
import { AgentView } from './agents/agent-view.tsx';
import { api, reachable } from './api.ts';
import { EvalList } from './evals/eval-list.tsx';
import { EvalComparison, EvalRun } from './evals/eval-run.tsx';
import { failureOf, SLOW_MS, useResource } from './hooks.ts';
import { JobPanel } from './job.tsx';
import { Body, PendingView, View } from './parts.tsx';
import { SessionsView } from './sessions/sessions-view.tsx';
import { SignIn } from './sign-in.tsx';
import { SkillList } from './skills/skill-list.tsx';
import { SkillView } from './skills/skill-view.tsx';
import { token } from './token.ts';

const MENU = { skills: 'Skills', evals: 'Eval runs', agents: 'Agents', sessions: 'Sessions' };
/** These gain an address with their first message, and must keep their view and its focus when they do. */
const CONVERSATIONS = ['sessions', 'chats'];

function viewAt([section = 'skills', name, part, id]: string[]): VNode {
  if (section === 'skills') return name ? <SkillView name={name} tab={part} /> : <SkillList />;
  if (section === 'evals' && !name) return <EvalList />;
  if (section === 'evals' && name)
    return part === 'compare' ? <EvalComparison id={name} /> : <EvalRun id={name} />;
  if (section === 'agents' && !name) return <AgentList />;
  if (section === 'agents' && name)
    return id ? <AgentRun key={id} agent={name} id={id} /> : <AgentView name={name} tab={part} />;
  if (section === 'chats') return <AgentChatView id={name} />;
  if (section === 'sessions') return <SessionsView agent={name} session={part} />;
  return (
    <View title="Not found">
      <Body label="Not found">
        <Empty title="There is no page at this address">
          <a href={href(['skills'])}>Go to the skills</a>
        </Empty>
      </Body>
    </View>
  );
}

function CurrentView(): VNode {
  const [error] = useErrorBoundary();
  return error ? (
    <PendingView title="This page cannot be shown" of={{ failure: failureOf(error) }} />
  ) : (
    viewAt(route.value.path)
  );
}

function Dashboard(): VNode {
  const { data: project } = useResource<ProjectInfo>(api`/project`, SLOW_MS);
  const [section = 'skills', name] = route.value.path;
  const bar = (
    <>
      <nav class="tabs menu" aria-label="Sections">
        {Object.entries(MENU).map(([path, label]) => (
          <a
            key={path}
            href={href([path])}
            aria-current={path === (section === 'chats' ? 'agents' : section) ? 'page' : undefined}
          >
            {label}
          </a>
        ))}
      </nav>
      {project && (
        <span class="project">
          <strong>{project.name}</strong> {project.model}
        </span>
      )}
    </>
  );
  return (
    <Shell bar={bar}>
      {!reachable.value && (
        <p class="outage" data-tone="error" role="alert">
          The server does not answer, so this page may be out of date. It will catch up when edd serve is
          back.
        </p>
      )}
      <JobPanel latest={project?.job} showsOutcome={section === 'skills' || section === 'evals'} />
      <CurrentView key={CONVERSATIONS.includes(section) ? section : `${section}/${name}`} />
    </Shell>
  );
}

export function App(): VNode {
  return token.value ? (
    <Dashboard key={token.value} />
  ) : (
    <Shell bar="Dashboard">
      <SignIn />
    </Shell>
  );
}
