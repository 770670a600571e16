// The chat in which a model wrote an agent goes by the agent's name, so it must follow a rename.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { isFile } from '../core/files.ts';
import type { Project } from '../core/project.ts';

export function chatFile({ root }: Project, id: string): string {
  return join(root, '.edd', 'chats', `${id}.json`);
}

export function moveChat(project: Project, from: string, to: string): void {
  if (isFile(chatFile(project, from))) renameSync(chatFile(project, from), chatFile(project, to));
}
