import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { once } from '../../core/collections.ts';
import { EddError, messageOf } from '../../core/errors.ts';
import { realPath } from '../../core/paths.ts';
import { loadProject, type Project } from '../../core/project.ts';
import { shellQuote, truncate } from '../../core/text.ts';
import { inTurn, type Launch, type Limits, type ProcessResult, runBounded } from './process.ts';
import { eddPaths, hiddenPaths, isLink, programFolders, toolchainPaths } from './visibility.ts';

export interface Confinement {
  /** The working folder, and the only one that writes reach. */
  workspace: string;
  /** Files and folders that may be read, besides the system's own. */
  readable?: readonly string[];
  /** The project to hide. By default, the one around the current folder. */
  project?: Pick<Project, 'root'>;
}

const MAX_FILE_KIB = 2 ** 20;
/** The library lets every sandbox write to these, which would let one case reach another. */
const SHARED_SCRATCH = ['/tmp/claude', '/private/tmp/claude'];
/** Printed first from inside, to tell a command that failed from a sandbox that never started. */
const STARTED = '\u0006';

function noSandbox(reason: string): EddError {
  const hints: Partial<Record<NodeJS.Platform, string>> = {
    linux:
      'Install bubblewrap (apt install bubblewrap, or dnf install bubblewrap). It needs user namespaces: see docs/sandbox.md.',
    darwin: 'macOS has sandbox-exec built in, but it cannot start inside another sandbox.',
  };
  return new EddError('NO_SANDBOX', `There is no sandbox to run this in: ${truncate(reason.trim(), 300)}`, {
    incomplete: true,
    hint: hints[process.platform] ?? 'Run edd under WSL 2, with bubblewrap installed.',
  });
}

/** The library reads these characters as a pattern, which would hide or show the wrong files. */
function refusePatterns(paths: readonly string[]): void {
  const file = paths.find((path) => /[*?[\]]/.test(path));
  if (!file) return;
  throw new EddError('NO_SANDBOX', 'The sandbox cannot take a path with *, ?, [ or ] in it.', {
    file,
    incomplete: true,
    hint: 'Rename the folder.',
  });
}

export function shellCommand(argv: readonly string[]): string {
  return argv.map(shellQuote).join(' ');
}

/** What runs inside before the command. A hidden folder has lost its links, so readable ones are made again. */
function preamble(scratch: string, links: readonly string[]): string[] {
  return [
    `ulimit -f ${MAX_FILE_KIB} -c 0`,
    shellCommand(['export', `HOME=${scratch}`, `TMPDIR=${scratch}`]),
    shellCommand(['mkdir', '-p', scratch, ...links.map(dirname)]),
    ...links.map((link) => shellCommand(['ln', '-sn', realPath(link), link])),
  ].map((step) => `${step} 2>/dev/null`);
}

const NO_NETWORK = { allowedDomains: [], deniedDomains: [] };

/** The manager is never initialised, so it starts no proxy: the network is cut off, not filtered. */
const sandboxManager = once(async () => {
  const { SandboxManager } = await import('@anthropic-ai/sandbox-runtime');
  SandboxManager.updateConfig({
    network: NO_NETWORK,
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
    // It would search the current folder with ripgrep for files to protect, though none there is writable.
    ripgrep: { command: '/bin/sh', args: ['-c', ':'] },
  });
  return SandboxManager;
});

/** Turns a shell command into a program that runs it in the sandbox. */
export async function confine(command: string, confinement: Confinement): Promise<Launch> {
  if (process.platform === 'win32') throw noSandbox('Windows has none that edd can use.');
  const { readable = [], project = loadProject() } = confinement;
  const workspace = realPath(confinement.workspace);
  const shown = [...readable, ...eddPaths()];
  const allowRead = [...new Set([workspace, ...shown.map(realPath), ...toolchainPaths(project.root)])];
  const denyRead = hiddenPaths(project.root, readable);
  refusePatterns([...allowRead, ...denyRead]);

  const script = [...preamble(join(workspace, '.edd', 'tmp'), shown.filter(isLink)), command].join('\n');
  const wrapped = await (await sandboxManager())
    .wrapWithSandbox(script, 'bash', {
      network: NO_NETWORK,
      filesystem: { denyRead, allowRead, allowWrite: [workspace], denyWrite: SHARED_SCRATCH },
    })
    .catch((error: unknown) => {
      throw noSandbox(messageOf(error));
    });
  const env = {
    PATH: programFolders().join(delimiter),
    LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    PYENV_VERSION: process.env.PYENV_VERSION,
    // HOME is moved, so packages from `pip install --user` would be missed.
    PYTHONUSERBASE: join(homedir(), '.local'),
    PYTHONHASHSEED: '0',
  };
  return { argv: ['/bin/sh', '-c', `exec ${wrapped}`], cwd: workspace, env };
}

/** An argument list has a limit of 128 KiB on Linux, and quoting a command can multiply its length. */
const MAX_COMMAND_BYTES = 100_000;

/**
 * Runs a bash command with no network and no keys. It writes only to `workspace`, and of the user's files it
 * reads only `readable`. Calls wait their turn, off the clock. Rejects as `incomplete` if there is no sandbox.
 */
export function runSandboxed(command: string, options: Confinement & Limits): Promise<ProcessResult> {
  return inTurn(async () => {
    options.signal?.throwIfAborted();
    if (command.includes('\0') || Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
      throw new EddError('INVALID_COMMAND', 'A command may hold 100,000 bytes at most, and no NUL.');
    }
    const launch = await confine(`printf ${STARTED}; exec bash -c "$EDD_COMMAND"`, options);
    const result = await runBounded({ ...launch, env: { ...launch.env, EDD_COMMAND: command } }, options);
    if (!result.stdout.startsWith(STARTED)) throw noSandbox(result.stderr || (result.stopped ?? ''));
    return { ...result, stdout: result.stdout.slice(STARTED.length) };
  });
}
