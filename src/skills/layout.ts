/** Paths inside a skill's folder. */
export const LAYOUT = {
  document: 'SKILL.md',
  design: 'assets/design.json',
  entry: 'scripts/index.ts',
  handler: 'scripts/handler.ts',
  logic: 'scripts/logic.ts',
} as const;

/** Folders in a skill that hold its evalsets and fixtures. They are not part of the skill that agents get. */
export const EVALSET_FOLDERS: readonly string[] = ['evals', 'tests'];

/** Marks a copy that `edd mount` made, which discovery skips. */
export const MOUNT_MARKER = '.edd-mount.json';

/** The generated list of mounted skills, in the project's root. */
export const MOUNT_FILE = 'skills.json';
