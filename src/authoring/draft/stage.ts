import { mkdtempSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileError, isFile, isFolder, readBytes, readText, writeAtomic } from '../../core/files.ts';
import { isInside } from '../../core/paths.ts';
import { dataDir, type Project } from '../../core/project.ts';
import { walkFiles } from '../../core/walk.ts';
import { type Files, filesUnder, writeFiles } from '../../skills/design/write-files.ts';
import { EVALSET_FOLDERS } from '../../skills/layout.ts';
import { codeFilesOf } from '../../skills/runner.ts';
import { Skill } from '../../skills/skill.ts';

/** A skill under `.edd/drafts/`, where it can be written and run while the user's own files stay as they are. */
export interface Stage {
  /** Holds the skill and, at the same relative paths, the project files that it imports. */
  folder: string;
  /** The skill's own folder in it. */
  path: string;
  /** Where the skill is, or will be, in the project. */
  home: string;
  /** The skill's files as they were copied, by their path in it. */
  original: Map<string, Buffer>;
  /** The draft as it is now. */
  skill(): Skill;
  /** By their path in the skill. */
  write(files: Files): void;
  read(file: string): string | undefined;
  /** The draft's files, less its evalsets. */
  files(): string[];
  /** Whether anything has been written to the draft. */
  isEdited(): boolean;
  remove(): void;
}

function commonFolder(folder: string, files: readonly string[]): string {
  const holdsAll = files.every((file) => isInside(folder, file)) || dirname(folder) === folder;
  return holdsAll ? folder : commonFolder(dirname(folder), files);
}

function freshFolder(project: Project, name: string): string {
  const drafts = dataDir(project, 'drafts');
  try {
    return mkdtempSync(join(drafts, `${name}-`));
  } catch (error) {
    throw fileError('write', drafts, error);
  }
}

/** Stages the skill whose folder is `home`: a copy of `existing`, or else nothing yet. */
export async function openStage(
  project: Project,
  name: string,
  home: string,
  existing?: Skill,
): Promise<Stage> {
  const imports = existing ? await codeFilesOf(existing) : [];
  const original = new Map(
    (existing ? walkFiles(home) : []).map((file) => [file, readBytes(join(home, file))]),
  );
  const base = commonFolder(dirname(home), imports);
  const folder = freshFolder(project, name);
  const path = join(folder, relative(base, home));
  for (const file of imports)
    writeAtomic(join(folder, relative(base, file)), readBytes(file), { durable: false });
  for (const [file, bytes] of original) writeAtomic(join(path, file), bytes, { durable: false });
  return {
    folder,
    path,
    home,
    original,
    skill: () => new Skill(path, project),
    write: (files) => writeFiles(filesUnder(path, files)),
    read: (file) => (isFile(join(path, file)) ? readText(join(path, file)) : undefined),
    files: () => walkFiles(path, (file) => EVALSET_FOLDERS.includes(file)),
    isEdited: () =>
      isFolder(path) &&
      walkFiles(path).some((file) => !original.get(file)?.equals(readBytes(join(path, file)))),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
