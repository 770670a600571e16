import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import { isEddError, toProblem } from '../../core/errors.ts';
import { loadProject } from '../../core/project.ts';
import { formatAgentState } from '../agent-state.ts';
import { addJsonOption, interruptSignal, wholeNumber } from '../options.ts';
import { formatProblem, note, noteProblems, print, printJson } from '../output.ts';

const DEFAULT_PORT = 4337;

function noteError(error: unknown): void {
  note(isEddError(error) ? formatProblem(toProblem(error)) : String((error as Error)?.stack ?? error));
}

export function define(command: Command): void {
  addJsonOption(command)
    .option('--port <n>', 'the port on 127.0.0.1, or 0 for a free one', wholeNumber(0, 65_535), DEFAULT_PORT)
    .option(
      '--database <url>',
      'postgres://... to share work between servers, or a SQLite file (default: .edd/edd.db)',
    )
    .action(async ({ port, database, json }: { port: number; database?: string; json?: boolean }) => {
      const [{ serve }, { findAgentDefinitions }] = await Promise.all([
        import('../../server/serve.ts'),
        import('../../agents/definition.ts'),
      ]);
      // V8 would let garbage reach four times the live heap, which for a busy server is a third of its memory.
      setFlagsFromString('--heap-growing-percent=50');
      const project = loadProject();
      const interrupt = interruptSignal();
      const interrupted = once(interrupt, 'abort');
      const { definitions, problems } = findAgentDefinitions(project);
      noteProblems(problems);
      const server = await serve(project, {
        port,
        database,
        onState: (name, state) => note(formatAgentState(name, state)),
        onError: noteError,
      });
      await server.ready;
      if (definitions.length === 0)
        note('No agent is defined yet. Add one as agents/<name>.toml, or in the dashboard.');
      if (json) printJson({ version: 1, url: server.url, link: server.link });
      else print(`edd is serving at ${server.link}`);
      await interrupted;
      note('Finishing the runs at work. Interrupt again to stop at once.');
      await server.close();
    });
}
