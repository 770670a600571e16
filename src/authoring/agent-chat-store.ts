// New Agent chats on disk: .edd/chats/<agent>.json, or <draft id>.json until there is an agent.
import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import * as z from 'zod';
import { readJson } from '../core/documents.ts';
import { EddError, fromProblem, toProblem } from '../core/errors.ts';
import { isFile, writeAtomic } from '../core/files.ts';
import { dataDir, type Project } from '../core/project.ts';
import { redactedJson } from '../core/redacted-json.ts';
import { validate } from '../core/validate.ts';
import { chatFile } from '../runtime/chat-file.ts';
import { AgentForm } from './agent-proposal-form.ts';

const ChatFile = z.object({
  version: z.literal(1, 'this edd reads version 1 only'),
  messages: z.array(z.object({ role: z.enum(['user', 'assistant']), text: z.string() })),
  /** What was proposed and not yet saved. `base` is the hash of the agent's file at the time. */
  pending: z.object({ form: AgentForm, base: z.string().nullable() }).optional(),
});
export type StoredChat = Omit<z.output<typeof ChatFile>, 'version'>;

export function newDraftId(): string {
  return `draft_${randomBytes(6).toString('hex')}`;
}

export function isDraftId(id: string): boolean {
  return /^draft_[\da-f]{12}$/.test(id);
}

/** An agent that has no chat yet has an empty one. */
export function readChat(project: Project, id: string): StoredChat {
  const file = chatFile(project, id);
  if (!isFile(file)) {
    if (!isDraftId(id)) return { messages: [] };
    throw new EddError('UNKNOWN_CHAT', `There is no chat ${id}.`, {
      hint: 'Once an agent is saved, its chat goes by its name.',
    });
  }
  try {
    return validate(ChatFile, readJson(file));
  } catch (error) {
    throw fromProblem({ ...toProblem(error), hint: 'Delete this file to start the chat afresh.' });
  }
}

export function writeChat(project: Project, id: string, { messages, pending }: StoredChat): void {
  dataDir(project, 'chats');
  writeAtomic(chatFile(project, id), `${redactedJson({ version: 1, messages, pending }, 2)}\n`);
}

export function removeChat(project: Project, id: string): void {
  rmSync(chatFile(project, id), { force: true });
}
