import type { Socket } from 'node:net';
import { EddError } from '../../core/errors.ts';
import { packagePath } from '../../core/package.ts';
import { type FromGuest, MAX_HEAP_MIB, type OpenChannel, OUT_OF_MEMORY } from '../host/protocol.ts';
import { killTree, type Launch, startTree } from './process.ts';

const MAX_MESSAGE_LENGTH = 2 ** 27;
const KEPT_STDERR = 2000;

export const GUEST_COMMAND = [
  process.execPath,
  `--max-old-space-size=${MAX_HEAP_MIB}`,
  packagePath('dist', 'guest.js'),
] as const;

function deathOf(ready: boolean, how: string, stderr: string): EddError {
  if (!ready) {
    return new EddError('HOST_FAILED', `The process for the code did not start: ${stderr.trim() || how}`, {
      incomplete: true,
    });
  }
  return new EddError(
    'CRASHED',
    stderr.includes('heap out of memory') ? OUT_OF_MEMORY : `The code ended its process (${how}).`,
  );
}

/**
 * Guests in child processes. Messages are lines of JSON on descriptors 3 (in) and 4 (out), so that nothing
 * the code does with its standard streams can disturb them, or edd's own.
 */
export function processChannel(launch: Launch): OpenChannel {
  return ({ onMessage, onExit }) => {
    const child = startTree(launch, ['ignore', 'ignore', 'pipe', 'pipe', 'pipe']);
    const pipes = child.stdio.slice(2) as [Socket, Socket, Socket];
    const [errors, toGuest, fromGuest] = pipes;
    let ready = false;
    let stderr = '';
    let unfinished = '';

    function die(how: string): void {
      killTree(child);
      onExit(deathOf(ready, how, stderr));
    }
    function receive(line: string): void {
      try {
        const message: FromGuest = JSON.parse(line);
        ready ||= message.type === 'ready';
        onMessage(message);
      } catch {
        die('it wrote to the pipe that edd uses');
      }
    }

    errors.setEncoding('utf8').on('data', (text: string) => {
      if (stderr.length < KEPT_STDERR) stderr += text.slice(0, KEPT_STDERR);
    });
    fromGuest.setEncoding('utf8').on('data', (text: string) => {
      const lines = text.split('\n');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() as string;
      lines.forEach(receive);
      if (unfinished.length > MAX_MESSAGE_LENGTH) die('a message was too long');
    });
    // A broken pipe means that the guest has died, which `close` reports.
    for (const pipe of pipes) pipe.on('error', () => {});
    child.on('error', (error) => die(error.message));
    child.on('close', (code, signal) => die(signal ?? `code ${code}`));

    return {
      send: (message) => void toGuest.write(`${JSON.stringify(message)}\n`),
      kill: () => killTree(child),
      keepAlive(busy) {
        for (const handle of [child, ...pipes]) handle[busy ? 'ref' : 'unref']();
      },
    };
  };
}
