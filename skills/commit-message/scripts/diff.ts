export interface FileChange {
  path: string;
  /** Its old path, if it was renamed. */
  from?: string;
  /** Set if its mode changed. */
  isExecutable?: boolean;
  /** False if only its name or mode changed. */
  isEdited: boolean;
  isLockFile: boolean;
  text: string;
}

const LOCK_FILE = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.lock)$/;

function readChange(text: string): FileChange {
  const header = (name: string): string | undefined => new RegExp(`^${name} (.+)`, 'm').exec(text)?.[1];
  const path = header('rename to') ?? /^diff --git .* "?b\/(.+?)"?$/m.exec(text)?.[1] ?? '';
  const [from, mode] = [header('rename from'), header('new mode')];
  return {
    path,
    from,
    isExecutable: mode ? mode.endsWith('755') : undefined,
    isEdited: /^(@@|index) /m.test(text) || !(from || mode),
    isLockFile: LOCK_FILE.test(path),
    text,
  };
}

/** Splits the output of `git diff` or `git show` by file. */
export function parseDiff(diff: string): FileChange[] {
  if (!diff.trim()) throw new Error('The diff is empty. Stage the changes first, with git add.');
  const parts = diff.split(/^(?=diff --git )/m).filter((part) => part.startsWith('diff --git '));
  if (parts.length === 0) throw new Error('This is not the output of git diff.');
  if (/^\+<{7} /m.test(diff) && /^\+>{7} /m.test(diff)) {
    throw new Error('The diff adds conflict markers. Resolve the conflict before committing.');
  }
  return parts.map(readChange);
}
