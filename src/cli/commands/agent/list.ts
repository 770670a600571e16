import type { Command } from 'commander';
import { addJsonOption } from '../../options.ts';
import { noteProblems, print, printJson, table } from '../../output.ts';

async function action({ json }: { json?: boolean }): Promise<void> {
  const [{ SkillsState }, { listAgentRows }] = await Promise.all([
    import('../../../skills/state.ts'),
    import('../../../runtime/agent-rows.ts'),
  ]);
  const { agents, problems } = listAgentRows(new SkillsState());
  const rows = agents.map(({ name, type, model, ready, trigger, skills, tools }) => [
    name,
    type,
    model,
    ready ? 'yes' : 'no',
    trigger?.topic ?? '-',
    [...skills, ...tools].join(', ') || '-',
  ]);
  if (json) printJson({ version: 1, agents, problems });
  else if (rows.length > 0)
    print(table(['agent', 'type', 'model', 'ready', 'trigger', 'skills and tools'], rows));
  else if (problems.length === 0) print('No agent was found here. Define one in agents/<name>.toml.');
  noteProblems(problems);
}

export function define(agent: Command): void {
  addJsonOption(
    agent.command('list').description('Show the agents in agents/, and what is wrong with them'),
  ).action(action);
}
