import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { EddError } from '../core/errors.ts';
import { readBytes, readText } from '../core/files.ts';
import { findSecrets, redact } from '../core/secrets.ts';
import { shareableFiles } from '../core/shareable.ts';
import { renderTemplate } from '../core/templates.ts';
import { plural } from '../core/text.ts';
import type { Part } from './model.ts';

/** In base64 this is just under the 20 MB that Gemini takes in one request. */
const MAX_FILE_BYTES = 14 * 2 ** 20;
/** About half a million tokens. */
const MAX_FOLDER_BYTES = 2 * 2 ** 20;

const MEDIA_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.pdf': 'application/pdf',
  '.mp3': 'audio/mp3',
  '.wav': 'audio/wav',
  '.mp4': 'video/mp4',
};

export interface FolderOptions {
  /** Keeps only the files for whose relative path this is true. */
  filter?: (path: string) => boolean;
  /** The most text that the folder may hold. The default is 2 MiB. */
  maxBytes?: number;
}

function textPart(name: string, content: string): Part {
  const text = findSecrets(content).reduce((rest, { value }) => rest.replace(value, '[redacted]'), content);
  return { text: renderTemplate('prompts/attachment', { name, text: redact(text) }) };
}

function tooLarge(file: string, maxBytes: number, hint: string): EddError {
  return new EddError('ATTACHMENT_TOO_LARGE', `The attachment is over ${plural(maxBytes, 'byte')}.`, {
    file,
    hint,
  });
}

export function filePart(file: string): Part {
  const bytes = readBytes(file);
  if (bytes.length > MAX_FILE_BYTES) throw tooLarge(file, MAX_FILE_BYTES, 'Attach a part of it.');
  const mimeType = MEDIA_TYPES[extname(file).toLowerCase()];
  return mimeType ? { mimeType, data: bytes.toString('base64') } : textPart(basename(file), readText(file));
}

function isText(file: string): boolean {
  if (extname(file).toLowerCase() in MEDIA_TYPES || statSync(file).size > 16 * MAX_FILE_BYTES) return false;
  const bytes = readBytes(file);
  return !bytes.includes(0) && isUtf8(bytes);
}

export function folderParts(folder: string, { filter, maxBytes = MAX_FOLDER_BYTES }: FolderOptions): Part[] {
  const parts: Part[] = [];
  let size = 0;
  for (const path of shareableFiles(folder)) {
    const file = join(folder, path);
    if ((filter && !filter(path)) || !isText(file)) continue;
    size += statSync(file).size;
    if (size > maxBytes)
      throw tooLarge(folder, maxBytes, 'Attach a smaller folder, or pass `filter` or `maxBytes`.');
    parts.push(textPart(`${basename(folder)}/${path}`, readText(file)));
  }
  if (parts.length > 0) return parts;
  throw new EddError('ATTACHMENT_EMPTY', 'The folder holds no text file that may be sent.', {
    file: folder,
    hint: 'Ignored, secret and binary files are left out. Attach one by name with addFile.',
  });
}
