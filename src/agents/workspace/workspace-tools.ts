import * as z from 'zod';
import { codeOf, EddError, messageOf } from '../../core/errors.ts';
import { isFile, isFolder, writeAtomic } from '../../core/files.ts';
import { renderPrompt } from '../../core/templates.ts';
import { truncate } from '../../core/text.ts';
import { walkFiles } from '../../core/walk.ts';
import type { Tool } from '../loop.ts';
import { defineTool } from './define-tool.ts';
import { showFile, showResult } from './text.ts';
import type { Workspace } from './workspace.ts';

const MAX_LISTING_LENGTH = 30_000;
const FULL_DISK = new Set(['ENOSPC', 'EDQUOT']);

function tool<Input extends z.ZodObject>(
  name: string,
  input: Input,
  run: (args: z.output<Input>, signal: AbortSignal) => string | Promise<string>,
): Tool {
  return defineTool({ name, description: renderPrompt(`workspace/${name.replace('_', '-')}`), input }, run);
}

function write(file: string, content: string, name: string): void {
  try {
    writeAtomic(file, content, { durable: false });
  } catch (error) {
    const cause = codeOf((error as Error).cause) ?? messageOf(error);
    // Anything but a full disk comes of the path that the model chose, and it may choose another.
    throw FULL_DISK.has(cause) ? error : new EddError('FILE_UNWRITABLE', `Cannot write "${name}": ${cause}.`);
  }
}

/** Tools to read, write and list a workspace's files, and to run commands there in the sandbox. */
export function workspaceTools(workspace: Workspace): Tool[] {
  return [
    tool('read_file', z.object({ path: z.string() }), ({ path }) => {
      const file = workspace.locate(path, 'read');
      if (!isFile(file)) throw new EddError('NO_SUCH_FILE', `There is no file "${path}".`);
      return showFile(file, path);
    }),
    tool('write_file', z.object({ path: z.string(), content: z.string() }), ({ path, content }) => {
      write(workspace.locate(path, 'write'), content, path);
      return renderPrompt('workspace/written', { path });
    }),
    tool('list_files', z.object({ path: z.string().optional() }), ({ path = '.' }) => {
      const folder = workspace.locate(path, 'read');
      if (!isFolder(folder)) throw new EddError('NO_SUCH_FILE', `There is no folder "${path}".`);
      const files = walkFiles(folder, (inner) => inner === '.skills');
      return truncate(renderPrompt('workspace/listing', { files }), MAX_LISTING_LENGTH);
    }),
    tool('run_command', z.object({ command: z.string() }), async ({ command }, signal) =>
      showResult(await workspace.run(command, signal)),
    ),
  ];
}
