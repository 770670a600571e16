import { lstatSync, mkdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import { EddError } from '../../core/errors.ts';
import { readBytes } from '../../core/files.ts';
import { hash } from '../../core/hash.ts';
import { isInside, realPath } from '../../core/paths.ts';
import type { Project } from '../../core/project.ts';
import { readFolder, walkFiles } from '../../core/walk.ts';
import type { ProcessResult } from '../../skills/sandbox/process.ts';
import { runSandboxed } from '../../skills/sandbox/sandbox.ts';
import { makeScratch, removeScratch } from '../../skills/sandbox/scratch.ts';
import { packageFolders } from '../../skills/sandbox/visibility.ts';
import { writeCopy } from '../../skills/snapshot.ts';
import { readHead } from './text.ts';

export interface WorkspaceContents {
  /** Files to start with. `to` is relative to the workspace. */
  files?: readonly { from: string; to: string }[];
  /** A skill's snapshot, which appears read-only in the folder `at`. */
  skill?: { path: string; at: string };
}

export interface ChangedFile {
  path: string;
  bytes: number;
  /** Its beginning, if it is text. */
  text?: string;
}

/** A fresh folder for one conversation. Nothing that it gives back shows where the folder is. */
export interface Workspace {
  /** Where the skill's files appear. */
  skillFolder?: string;
  /** The absolute path for one that a model chose. Refuses any that leads out, by `..` or by a link. */
  locate(path: string, purpose: 'read' | 'write'): string;
  run(command: string, signal: AbortSignal, readable?: readonly string[]): Promise<ProcessResult>;
  /** The files made or changed. Links are left out. */
  changes(): ChangedFile[];
  close(): void;
}

const DEFAULT_COMMAND_TIMEOUT_S = 120;
const MAX_CHANGED_FILES = 1000;
const MAX_TEXT_BYTES = 8 * 2 ** 20;

function linkSkill(folder: string, { path, at }: NonNullable<WorkspaceContents['skill']>): void {
  // The workspace itself cannot be a link, so there each entry is one.
  for (const name of at === '.' ? readFolder(path).map((entry) => entry.name) : ['']) {
    const link = join(folder, at, name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(path, name), link, 'junction');
  }
}

export function openWorkspace(project: Project, { files = [], skill }: WorkspaceContents): Workspace {
  const folder = makeScratch();
  const timeoutMs = 1000 * Math.max(project.config.timeout ?? 0, DEFAULT_COMMAND_TIMEOUT_S);

  function locate(path: string, purpose: 'read' | 'write'): string {
    const target = path.includes('\0') ? '/' : realPath(resolve(folder, path));
    if (isInside(folder, target) || (purpose === 'read' && skill && isInside(skill.path, target)))
      return target;
    throw new EddError('PATH_OUTSIDE', `Cannot ${purpose} "${path}": it leads outside the workspace.`);
  }

  const fixtures = new Map<string, { size: number; hash: string }>();
  for (const { from, to } of files) {
    const content = readBytes(from);
    writeCopy(from, locate(to, 'write'), content);
    fixtures.set(posix.normalize(to), { size: content.length, hash: hash(content) });
  }
  if (skill) linkSkill(folder, skill);
  const shown = skill ? [skill.path, ...packageFolders(skill.path)] : [];

  /** Absolute paths differ from run to run and from machine to machine, which would defeat the cache. */
  function relativize(text: string): string {
    return (skill ? text.replaceAll(skill.path, skill.at) : text).replaceAll(folder, '.');
  }

  function isChanged(path: string): boolean {
    const stats = lstatSync(join(folder, path));
    const fixture = fixtures.get(path);
    return (
      stats.isFile() && (fixture?.size !== stats.size || fixture.hash !== hash(readBytes(join(folder, path))))
    );
  }

  return {
    skillFolder: skill?.at,
    locate,
    async run(command, signal, readable = []) {
      const confinement = { project, workspace: folder, readable: [...shown, ...readable] };
      const result = await runSandboxed(command, { ...confinement, timeoutMs, signal });
      return { ...result, stdout: relativize(result.stdout), stderr: relativize(result.stderr) };
    },
    changes() {
      const depthOf = (path: string): number => path.split('/').length;
      const paths = walkFiles(folder).filter(isChanged);
      const kept = paths.toSorted((a, b) => depthOf(a) - depthOf(b)).slice(0, MAX_CHANGED_FILES);
      return kept.map((path) => {
        const text = readHead(join(folder, path), Math.floor(MAX_TEXT_BYTES / kept.length));
        return { path, bytes: statSync(join(folder, path)).size, text: text && relativize(text) };
      });
    },
    close: () => removeScratch(folder),
  };
}
