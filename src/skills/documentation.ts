import { readText } from '../core/files.ts';
import { packagePath } from '../core/package.ts';
import { renderPrompt } from '../core/templates.ts';

/**
 * The installed README, which states edd's conventions, for a model that is to write skills or evalsets.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { GeminiClient, LibraryDocumentationReader } from 'edd-agent-tools';
 *
 * const conventions = new LibraryDocumentationReader().toPrompt();
 * assert.match(conventions, /processMessage/);
 * await new GeminiClient().request('Write a skill that counts words.').system(conventions).execute();
 * ```
 */
export class LibraryDocumentationReader {
  read(): string {
    return readText(packagePath('README.md'));
  }

  /** The README, introduced as rules to follow. */
  toPrompt(): string {
    return renderPrompt('conventions', { readme: this.read() });
  }
}
