// The subcommands of `edd agent` that work on a running server.
import { createInterface } from 'node:readline/promises';
import { type Command, Option } from 'commander';
import { EddError } from '../../../core/errors.ts';
import { readText } from '../../../core/files.ts';
import { loadProject } from '../../../core/project.ts';
import { truncate } from '../../../core/text.ts';
import type { AgentDetail, Run, RunDetail, RunPage } from '../../../runtime/wire.ts';
import { type ApiCall, connectToServer } from '../../../server/client.ts';
import { formatAgentState } from '../../agent-state.ts';
import { addJsonOption, wholeNumber } from '../../options.ts';
import { EXIT, note, noteProblems, print, printJson, table } from '../../output.ts';

interface Flags {
  url?: string;
  json?: boolean;
}

const api = ({ url }: Flags): ApiCall => connectToServer(loadProject(), url);
const pathOf = (name: string): string => `/agents/${encodeURIComponent(name)}`;
const runPath = (name: string, id: string): string => `${pathOf(name)}/runs/${encodeURIComponent(id)}`;

function show(value: object, text: string, { json }: Flags): void {
  if (json) printJson({ version: 1, ...value });
  else print(text);
}

function showAgent(agent: AgentDetail, flags: Flags): void {
  const { name, warnings } = agent;
  show(agent, formatAgentState(name, agent), flags);
  noteProblems(warnings.map((message) => ({ severity: 'warning', code: 'SETTING_UNUSED', message })));
}

function showStarted(agent: AgentDetail, flags: Flags): void {
  showAgent(agent, flags);
  if (agent.status === 'failed') process.exitCode = EXIT.incomplete;
}

function runsTable(runs: Run[]): string {
  const rows = runs.map(({ id, status, started_at, duration_ms, usage, error, preview }) => [
    id,
    status,
    started_at ?? '',
    duration_ms === null ? '' : `${duration_ms} ms`,
    String(usage.input_tokens + usage.output_tokens),
    truncate((error?.message ?? preview).replace(/\p{Cc}/gu, ' '), 60),
  ]);
  return table(['RUN', 'STATUS', 'STARTED', 'DURATION', 'TOKENS', 'MESSAGE OR ERROR'], rows);
}

function timelineTable({ timeline, created_at }: RunDetail): string {
  const rows = timeline.map(({ at, type, ...details }) => [
    `${at - Date.parse(created_at)} ms`,
    type.replace('_', ' ').toUpperCase(),
    truncate(JSON.stringify(details), 200),
  ]);
  return table(['AT', 'STEP', 'DETAILS'], rows);
}

async function confirmDelete({ name, file, stats }: AgentDetail): Promise<void> {
  const warning = `This deletes ${file} and the history of ${name} (${stats.total_runs} runs), for good.`;
  if (!process.stdin.isTTY)
    throw new EddError('CONFIRMATION_NEEDED', warning, { hint: 'To go ahead, add --yes.' });
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const typed = await terminal
    .question(`${warning}\nType the agent's name to go ahead: `)
    .finally(() => terminal.close());
  if (typed.trim() !== name) throw new EddError('CONFIRMATION_NEEDED', 'Nothing was deleted.');
}

export function define(agent: Command): void {
  const command = (usage: string, summary: string): Command =>
    addJsonOption(agent.command(usage).description(summary)).option(
      '--url <url>',
      "the server (default: this project's running one)",
    );

  command('deploy <file>', "Check an agent's TOML file, put it in agents/ and start it")
    .option('--replace', 'redeploy an agent of the same name from another file')
    .action(async (file: string, flags: Flags & { replace?: boolean }) => {
      const [{ parseAgentDefinition, findAgentDefinitions }, toml] = [
        await import('../../../agents/definition.ts'),
        readText(file),
      ];
      const given = parseAgentDefinition(toml, file);
      const isOwnFile = findAgentDefinitions(loadProject()).definitions.some(
        (known) => known.file === given.file,
      );
      showStarted(await api(flags)('POST', '/agents', { toml, replace: flags.replace || isOwnFile }), flags);
    });

  command('edit <agent>', "Change an agent's name or description")
    .option('--name <name>', 'its new name')
    .option('--description <text>', 'its new description')
    .action(async (name: string, flags: Flags & { name?: string; description?: string }) => {
      const edit = { name: flags.name, description: flags.description };
      if ((edit.name ?? edit.description) === undefined)
        throw new EddError('USAGE', 'There is nothing to change.', { hint: 'Give --name or --description.' });
      showAgent(await api(flags)('PATCH', pathOf(name), edit), flags);
    });

  command('stop <agent>', 'Stop an agent until it is restarted').action(async (name: string, flags: Flags) =>
    showAgent(await api(flags)('POST', `${pathOf(name)}/stop`), flags),
  );

  command('restart <agent>', 'Start an agent again, from its file').action(
    async (name: string, flags: Flags) =>
      showStarted(await api(flags)('POST', `${pathOf(name)}/restart`), flags),
  );

  command('delete <agent>', 'Delete an agent, its file and all its history')
    .option('--yes', 'do not ask')
    .action(async (given: string, flags: Flags & { yes?: boolean }) => {
      const found = await api(flags)<AgentDetail>('GET', pathOf(given));
      if (!flags.yes) await confirmDelete(found);
      show(
        await api(flags)('DELETE', `${pathOf(found.name)}?confirm=${found.name}`),
        `Deleted ${found.name}.`,
        flags,
      );
    });

  command('runs <agent> [run]', "List an agent's runs, or show one's timeline")
    .addOption(
      new Option('--status <status>', 'only these').choices([
        'queued',
        'running',
        'success',
        'failed',
        'timeout',
        'cancelled',
      ]),
    )
    .option('--limit <n>', 'runs in a page', wholeNumber(1, 1000), 20)
    .option('--before <run>', 'start after this run')
    .action(
      async (
        name: string,
        id: string | undefined,
        flags: Flags & { status?: string; limit: number; before?: string },
      ) => {
        if (id) {
          const run = await api(flags)<RunDetail>('GET', runPath(name, id));
          return show(run, `${runsTable([run])}\n\n${timelineTable(run)}`, flags);
        }
        const { status, limit, before } = flags;
        const query = new URLSearchParams({
          limit: String(limit),
          ...(status && { status }),
          ...(before && { before }),
        });
        const page = await api(flags)<RunPage>('GET', `${pathOf(name)}/runs?${query}`);
        show(page, page.runs.length > 0 ? runsTable(page.runs) : 'No runs.', flags);
        if (page.next && !flags.json) note(`For older runs, add: --before ${page.next}`);
      },
    );

  command('cancel <agent> <run>', 'Cancel a run that is queued or at work').action(
    async (name: string, id: string, flags: Flags) => {
      const run = await api(flags)<Run>('POST', `${runPath(name, id)}/cancel`);
      show(
        run,
        run.status === 'cancelled'
          ? 'The run is cancelled.'
          : `The run was not cancelled: its status is ${run.status}.`,
        flags,
      );
      if (run.status !== 'cancelled') process.exitCode = EXIT.failed;
    },
  );
}
