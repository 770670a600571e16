import { watch } from 'chokidar';
import { portablePath } from '../core/paths.ts';
import { isLitter } from '../core/walk.ts';
import { hashFile } from '../skills/fingerprint.ts';

export interface FileWatch {
  /** Files or folders, which need not exist yet. */
  add(paths: string[]): void;
  /** Waits for files saved with new content since the last call. Empty once the signal has aborted. */
  next(): Promise<Set<string>>;
  close(): Promise<void>;
}

/** One save is often several writes. */
const SETTLE_MS = 15;

export function watchFiles(root: string, signal: AbortSignal): FileWatch {
  const watcher = watch([], {
    ignoreInitial: true,
    ignorePermissionErrors: true,
    ignored: (path) => portablePath(root, path).split('/').some(isLitter),
  });
  const [watched, hashes] = [new Set<string>(), new Map<string, string>()];
  let saved = new Set<string>();
  let wake = (): void => {};
  watcher.on('all', (event, path) => {
    if (!event.endsWith('Dir')) saved.add(path);
    setTimeout(wake, SETTLE_MS);
  });
  signal.addEventListener('abort', () => wake());
  return {
    add: (paths) => void watcher.add(paths.filter((path) => watched.size < watched.add(path).size)),
    async next() {
      while (!signal.aborted) {
        const edited = [...saved].filter(
          (path) => hashes.get(path) !== hashes.set(path, hashFile(path)).get(path),
        );
        saved = new Set();
        if (edited.length > 0) return new Set(edited);
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      return new Set();
    },
    close: () => watcher.close(),
  };
}
