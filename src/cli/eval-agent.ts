import type { Evaluator } from '../evals/evaluator.ts';
import type { Target } from '../evals/target.ts';
import type { RunFlags } from './eval-options.ts';
import { note } from './output.ts';

/** An agent behind ADK's API server may take its time: it makes model requests of its own. */
const REMOTE_TURN_S = 300;

/** What `--agent` names: a URL, or one of the project's agents. */
export async function openTarget(
  agent: string,
  { model, timeout }: RunFlags,
  evaluator: Evaluator,
): Promise<{ target: Target; close?(): Promise<void> }> {
  if (/^https?:\/\//i.test(agent)) {
    const { adkTarget } = await import('../evals/adk-target.ts');
    return { target: adkTarget(agent, { timeoutMs: 1000 * (timeout ?? REMOTE_TURN_S) }) };
  }
  const opened = await (await import('../runtime/agent-target.ts')).openAgentTarget(agent, evaluator, model);
  for (const warning of opened.warnings) note(`warning: ${warning}`);
  return opened;
}
