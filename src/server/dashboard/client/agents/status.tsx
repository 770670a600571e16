import type { VNode } from 'preact';
import type { AgentStats, AgentStatus, RunStatus } from '../../../../runtime/wire.ts';
import { formatPercent } from '../../../../web/format.ts';
import { Badge, type Tone } from '../../../../web/ui/badge.tsx';

const AGENT: Record<AgentStatus, [label: string, tone: Tone]> = {
  starting: ['Starting', 'accent'],
  running: ['Running', 'passed'],
  stopped: ['Stopped', 'neutral'],
  failed: ['Failed', 'failed'],
};

export const RUN_TONES: Record<RunStatus, Tone> = {
  queued: 'neutral',
  running: 'accent',
  success: 'passed',
  failed: 'failed',
  timeout: 'error',
  cancelled: 'neutral',
};

export function AgentBadge({ status }: { status: AgentStatus }): VNode {
  const [label, tone] = AGENT[status];
  return <Badge tone={tone}>{label}</Badge>;
}

export function RunBadge({ status }: { status: RunStatus }): VNode {
  return <Badge tone={RUN_TONES[status]}>{status}</Badge>;
}

export function isUnderWay(status: RunStatus | undefined): boolean {
  return status === 'queued' || status === 'running';
}

export function formatSuccess({ success_rate }: AgentStats): string {
  return success_rate === null ? '–' : formatPercent(success_rate);
}
