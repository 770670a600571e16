import { type Command, Option } from 'commander';
import { type Harvest, harvestRuns } from '../../authoring/harvest.ts';
import { DEFAULT_LAST, impliedAgent, MAX_LAST, type RunSelection } from '../../authoring/harvest-select.ts';
import { loadProject } from '../../core/project.ts';
import { plural } from '../../core/text.ts';
import { openHistory } from '../../runtime/history.ts';
import { addJsonOption, wholeNumber } from '../options.ts';
import { EXIT, note, print, printJson } from '../output.ts';
import { printNextSteps } from '../written.ts';

interface Flags extends Omit<RunSelection, 'ids'> {
  agent?: string;
  to?: string;
  database?: string;
  json?: boolean;
}

function show({ file, added, existing, skipped, command }: Harvest): void {
  for (const { id, reason } of skipped) note(`The run ${id} was left out: ${reason}.`);
  const repeats = existing > 0 ? ` It already had ${existing} of them.` : '';
  print(`Added ${plural(added.length, 'case')} to ${file}.${repeats}`);
  const review = 'Read each new case for secrets and for what it expects, then remove its "review".';
  if (added.length + existing > 0) printNextSteps([...(added.length > 0 ? [review] : []), command]);
}

async function action(ids: string[], { agent: named, database, json, ...options }: Flags): Promise<void> {
  const project = loadProject();
  const history = await openHistory(project, database);
  try {
    const agent =
      named ??
      (history.agents.includes(ids[0] ?? '') ? (ids.shift() as string) : await impliedAgent(history, ids[0]));
    const harvest = await harvestRuns({ ...options, project, agent, history: history.of(agent), ids });
    if (json) printJson({ version: 1, ...harvest });
    else show(harvest);
    if (harvest.added.length + harvest.existing === 0) process.exitCode = EXIT.incomplete;
  } finally {
    await history.close();
  }
}

export function define(command: Command): void {
  command
    .argument('[id...]', "runs or sessions (default: the agent's latest runs)")
    .option('--agent <name>', 'whose runs, if there are several agents')
    .addOption(
      new Option('--status <status>', 'only runs that ended so').choices([
        'success',
        'failed',
        'timeout',
        'cancelled',
      ]),
    )
    .option(
      '--last <n>',
      `only the latest runs (default, without ids: ${DEFAULT_LAST})`,
      wholeNumber(1, MAX_LAST),
    )
    .option('--to <file>', 'the evalset to add to (default: agents/<agent>.evalset.json)')
    .option('--database <url>', 'the store that edd serve was given');
  addJsonOption(command).action(action);
}
