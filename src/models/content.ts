import { resolve } from 'node:path';
import type { FolderOptions } from './attachments.ts';
import type { Part } from './model.ts';

type Piece = { text: string } | { file: string } | { folder: string; options: FolderOptions };

/**
 * Collects text, files and folders as separate parts of one message. Files are read by `build`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { GeminiContentBuilder } from 'edd-agent-tools';
 *
 * const parts = await new GeminiContentBuilder('Review this skill.').addFile('skills/slugify/SKILL.md').build();
 * assert.equal(parts.length, 2);
 * ```
 */
export class GeminiContentBuilder {
  readonly #pieces: Piece[] = [];

  constructor(prompt?: string) {
    if (prompt) this.addText(prompt);
  }

  addText(text: string): this {
    this.#pieces.push({ text });
    return this;
  }

  /** Attaches UTF-8 text, an image, a PDF, audio or video. */
  addFile(path: string): this {
    this.#pieces.push({ file: resolve(path) });
    return this;
  }

  /** Attaches a folder's text files, without what git ignores, secrets and links that lead outside. */
  addDir(path: string, options: FolderOptions = {}): this {
    this.#pieces.push({ folder: resolve(path), options });
    return this;
  }

  async build(): Promise<Part[]> {
    const parts = await Promise.all(
      this.#pieces.map(async (piece) => {
        if ('text' in piece) return piece;
        const { filePart, folderParts } = await import('./attachments.ts');
        return 'file' in piece ? filePart(piece.file) : folderParts(piece.folder, piece.options);
      }),
    );
    return parts.flat();
  }
}
