import type { AgentSummary } from '../runtime/wire.ts';
import { formatProblem } from './output.ts';

/** An agent's status, and under it the reason if there is one. */
export function formatAgentState(
  name: string,
  { status, reason }: Pick<AgentSummary, 'status' | 'reason'>,
): string {
  const why = reason
    ? `\n${formatProblem({ ...reason, severity: status === 'failed' ? 'error' : 'warning' })}`
    : '';
  return `${name}: ${status}${why}`;
}
