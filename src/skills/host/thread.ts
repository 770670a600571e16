import { Worker } from 'node:worker_threads';
import { codeOf, EddError } from '../../core/errors.ts';
import { packagePath } from '../../core/package.ts';
import type { Project } from '../../core/project.ts';
import { withoutProviderKeys } from '../sandbox/environment.ts';
import { MAX_HEAP_MIB, type OpenChannel, OUT_OF_MEMORY } from './protocol.ts';

/** Guests in worker threads: they contain a crash or a loop, but they are not a security boundary. */
export function threadChannel(project: Project): OpenChannel {
  return ({ onMessage, onExit }) => {
    const worker = new Worker(packagePath('dist', 'guest.js'), {
      env: withoutProviderKeys(project),
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MIB, maxYoungGenerationSizeMb: 8 },
    });
    worker.on('message', onMessage);
    worker.on('error', (error) => {
      const outOfMemory = codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY';
      onExit(new EddError('CRASHED', outOfMemory ? OUT_OF_MEMORY : error.message));
    });
    worker.on('exit', (code) =>
      onExit(new EddError('CRASHED', `The code ended its thread with code ${code}.`)),
    );
    return {
      send: (message) => worker.postMessage(message),
      kill: () => void worker.terminate(),
      activeMs: () => worker.performance.eventLoopUtilization().active,
      keepAlive: (busy) => (busy ? worker.ref() : worker.unref()),
    };
  };
}
