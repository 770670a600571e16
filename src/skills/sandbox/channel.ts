import { dataDir, type Project } from '../../core/project.ts';
import type { OpenChannel } from '../host/protocol.ts';
import { GUEST_COMMAND, processChannel } from './guest-process.ts';
import { confine, runSandboxed, shellCommand } from './sandbox.ts';
import { makeScratch } from './scratch.ts';
import { packageFolders } from './visibility.ts';

const PROBE_TIMEOUT_MS = 30_000;

/**
 * Guests in sandboxed processes, for code that nobody has read. They can read compiled modules, packages and
 * `readable`, and write only to a scratch folder. Rejects as `incomplete` if there is no sandbox.
 */
export async function sandboxChannel(
  project: Project,
  { readable = [] }: { readable?: readonly string[] } = {},
): Promise<OpenChannel> {
  const packages = [project.root, ...readable].flatMap(packageFolders);
  const confinement = {
    project,
    workspace: makeScratch(),
    readable: [...new Set([dataDir(project, 'compiled'), ...packages, ...readable])],
  };
  const [launch] = await Promise.all([
    confine(`exec ${shellCommand(GUEST_COMMAND)}`, confinement),
    runSandboxed('true', { ...confinement, timeoutMs: PROBE_TIMEOUT_MS }),
  ]);
  return processChannel(launch);
}
