import { once } from '../../core/collections.ts';
import type { Project } from '../../core/project.ts';
import { withoutProviderKeys } from '../sandbox/environment.ts';
import { createHost, type Host } from './host.ts';
import { threadChannel } from './thread.ts';

/**
 * The host for the user's own code. Code that starts other programs gets a process instead of a thread:
 * only so can those programs be ended with it, and be kept off edd's own output.
 */
export function localHost(project: Project, concurrency?: number): Host {
  const threads = createHost(threadChannel(project), concurrency);
  let processes: Host | undefined;
  const openProcesses = once(async () => {
    const { GUEST_COMMAND, processChannel } = await import('../sandbox/guest-process.ts');
    const launch = { argv: GUEST_COMMAND, cwd: process.cwd(), env: withoutProviderKeys(project) };
    processes = createHost(processChannel(launch), concurrency);
    return processes;
  });
  return {
    call: (call) => (call.spawns ? openProcesses().then((host) => host.call(call)) : threads.call(call)),
    warmUp: threads.warmUp,
    close() {
      threads.close();
      processes?.close();
    },
  };
}
