import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { EddError } from '../../core/errors.ts';
import { fileError } from '../../core/files.ts';
import { renderPrompt } from '../../core/templates.ts';
import type { ProcessResult } from '../../skills/sandbox/process.ts';

/** What one tool result may put in a model's context. */
const MAX_FILE_BYTES = 200_000;
const MAX_STREAM_LENGTH = 30_000;

/** The text of a file's first `limit` bytes, or undefined if they are not text. */
export function readHead(file: string, limit: number): string | undefined {
  const head = Buffer.alloc(Math.min(limit, statSync(file).size));
  try {
    const descriptor = openSync(file, 'r');
    readSync(descriptor, head);
    closeSync(descriptor);
  } catch (error) {
    throw fileError('read', file, error);
  }
  // `stream` holds back a character that the limit cut in two.
  const text = new TextDecoder().decode(head, { stream: true });
  return text.includes('\0') ? undefined : text;
}

/** A file as a tool's result. */
export function showFile(file: string, name: string): string {
  const text = readHead(file, MAX_FILE_BYTES);
  const { size } = statSync(file);
  if (text === undefined) throw new EddError('NOT_TEXT', `${name} is not text. It has ${size} bytes.`);
  if (size <= MAX_FILE_BYTES) return text;
  return `${text}\n${renderPrompt('workspace/left-out', { count: size - MAX_FILE_BYTES, unit: 'bytes' })}`;
}

/** Keeps both ends: a long output usually opens with what was done and closes with what went wrong. */
function abridge(text: string): string {
  const count = text.length - MAX_STREAM_LENGTH;
  if (count <= 0) return text;
  const gap = renderPrompt('workspace/left-out', { count, unit: 'characters' });
  const ends = [text.slice(0, MAX_STREAM_LENGTH / 2), gap, text.slice(-MAX_STREAM_LENGTH / 2)];
  return Buffer.from(ends.join('\n')).toString();
}

/** A finished command as a tool's result. One that failed is an error, with all that it printed. */
export function showResult({ exitCode, stdout, stderr, stopped }: ProcessResult): string {
  const text = renderPrompt('workspace/result', {
    stdout: abridge(stdout.trimEnd()),
    stderr: abridge(stderr.trimEnd()),
    exitCode,
    stopped,
  });
  if (exitCode !== 0 || stopped) throw new EddError('COMMAND_FAILED', text);
  return text;
}
