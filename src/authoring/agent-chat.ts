// A New Agent chat as its user sees it, and the step from its proposal to a file in agents/.
import { join } from 'node:path';
import {
  AGENTS_FOLDER,
  type AgentDefinition,
  getAgentDefinition,
  parseAgentDefinition,
} from '../agents/definition.ts';
import { EddError } from '../core/errors.ts';
import { readText, withLock, writeAtomic } from '../core/files.ts';
import { hash } from '../core/hash.ts';
import { isInside, portablePath } from '../core/paths.ts';
import { dataDir, type Project } from '../core/project.ts';
import { redactedJson } from '../core/redacted-json.ts';
import type { SkillsState } from '../skills/state.ts';
import {
  isDraftId,
  newDraftId,
  readChat,
  removeChat,
  type StoredChat,
  writeChat,
} from './agent-chat-store.ts';
import { type Ability, abilitiesOf, requireFreeName, requireStartable } from './agent-proposal-check.ts';
import { type AgentForm, formOf, formWriter } from './agent-proposal-form.ts';
import { type ConnectorState, projectConnectors } from './project-connectors.ts';

export interface AgentProposal {
  name: string;
  /** From the project's root. */
  file: string;
  toml: string;
  /** The text that it would replace. Null for a new agent. */
  replaces: string | null;
  /** Show these before anyone agrees to it. */
  abilities: Ability[];
  /** `saveProposal` wants this back, so that what is written is what was shown. */
  revision: string;
}

/** Plain data, fit to send as it is. */
export interface AgentChat {
  /** The agent's name or, until it is first saved, a draft's id. */
  id: string;
  /** Null until it is first saved. */
  agent: string | null;
  messages: StoredChat['messages'];
  /** Null when there is nothing to save. */
  proposal: AgentProposal | null;
}

/** A chat, with its agent's file as it is now. */
export interface OpenChat extends StoredChat {
  id: string;
  connectors: ConnectorState[];
  current?: { name: string; file: string; text: string; form: AgentForm };
  /** The file that a form makes, as the real parser reads it. */
  compose(form: AgentForm): { toml: string; definition: AgentDefinition };
}

function currentAgent(project: Project, name: string): OpenChat['current'] {
  const definition = getAgentDefinition(project, name);
  const { file } = definition;
  if (!isInside(join(project.root, AGENTS_FOLDER), file))
    throw new EddError('UNKNOWN_AGENT', `Only the agents in ${AGENTS_FOLDER}/ can be changed by chat.`, {
      file,
    });
  // The form is sent and stored, so it holds no key. One in the file stays there while its value is unchanged.
  const form: AgentForm = JSON.parse(redactedJson(formOf(definition)));
  return { name: definition.name, file, text: readText(file), form };
}

export function baseOf({ current }: Pick<OpenChat, 'current'>): string | null {
  return current ? hash(current.text) : null;
}

/** With no id, a new chat. */
export async function loadChat(project: Project, wanted: string | undefined): Promise<OpenChat> {
  const connectors = projectConnectors(project);
  const current = wanted === undefined || isDraftId(wanted) ? undefined : currentAgent(project, wanted);
  const id = current?.name ?? wanted ?? newDraftId();
  const { messages, pending }: StoredChat = wanted === undefined ? { messages: [] } : readChat(project, id);
  const write = await formWriter(current);
  return {
    id,
    connectors,
    current,
    messages,
    // A proposal that was made before the file was last edited would undo that edit.
    pending: pending?.base === baseOf({ current }) ? pending : undefined,
    compose(form) {
      const toml = write(form);
      const file = current?.file ?? join(project.root, AGENTS_FOLDER, `${form.name}.toml`);
      return { toml, definition: parseAgentDefinition(toml, file) };
    },
  };
}

/** Throws unless the form would make an agent that starts, and that takes no other's place. */
export function checkForm(chat: OpenChat, form: AgentForm, state: SkillsState): void {
  const { current } = chat;
  if (current && form.name !== current.name) {
    const message = `The name must stay ${current.name}, since the agent's history is kept under it.`;
    throw new EddError('AGENT_RENAMED', message);
  }
  const { definition } = chat.compose(form);
  if (!current) requireFreeName(definition, state.project);
  requireStartable(definition, state);
}

function proposalOf({ pending, current, compose }: OpenChat, project: Project): AgentProposal | null {
  if (!pending) return null;
  const { toml, definition } = compose(pending.form);
  return {
    name: definition.name,
    file: portablePath(project.root, definition.file),
    toml,
    replaces: current?.text ?? null,
    abilities: abilitiesOf(definition, project),
    revision: hash(`${pending.base} ${toml}`),
  };
}

export function viewOf(chat: OpenChat, project: Project): AgentChat {
  const { id, current, messages } = chat;
  return { id, agent: current?.name ?? null, messages, proposal: proposalOf(chat, project) };
}

/** The chat of a draft's id or an agent's name. An agent that was written by hand has an empty one. */
export async function openAgentChat(project: Project, id: string): Promise<AgentChat> {
  return viewOf(await loadChat(project, id), project);
}

/**
 * Writes a chat's proposal to its file in agents/, after checking it again, and starts nothing.
 * From then on the chat's id is the agent's name. The `file` that it gives is absolute.
 */
export function saveProposal(
  state: SkillsState,
  id: string,
  revision: string,
): Promise<{ name: string; file: string; chat: AgentChat }> {
  const { project } = state;
  return withLock(dataDir(project, 'chats'), async () => {
    const chat = await loadChat(project, id);
    const { pending, messages } = chat;
    const proposal = proposalOf(chat, project);
    if (!pending || proposal?.revision !== revision) {
      const message = "Nothing was written: the proposal or the agent's file has changed since it was shown.";
      throw new EddError('PROPOSAL_OUTDATED', message, { hint: 'Open the chat again.' });
    }
    checkForm(chat, pending.form, state);
    const { name, toml } = proposal;
    const file = join(project.root, proposal.file);
    writeAtomic(file, toml);
    writeChat(project, name, { messages });
    if (chat.id !== name) removeChat(project, chat.id);
    return { name, file, chat: { id: name, agent: name, messages, proposal: null } };
  });
}
