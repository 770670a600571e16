import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { findAgentDefinitions } from '../agents/definition.ts';
import { EddError, toProblem } from '../core/errors.ts';
import { redact } from '../core/secrets.ts';
import { renderPrompt } from '../core/templates.ts';
import { grouped, truncate } from '../core/text.ts';
import { type Models, userMessage } from '../models/model.ts';
import { generateObject } from '../models/structured.ts';
import type { SkillsState } from '../skills/state.ts';
import { type AgentChat, baseOf, checkForm, loadChat, type OpenChat, viewOf } from './agent-chat.ts';
import { writeChat } from './agent-chat-store.ts';
import { AgentForm } from './agent-proposal-form.ts';

const MAX_MESSAGE = 20_000;
/** The definition carries what older messages settled. */
const MESSAGES_SENT = 40;
const MAX_DESCRIPTION = 1024;
/** Room for long instructions, and for the thinking that some models count with them. */
const MAX_TOKENS = 16_000;

const Answer = z.strictObject({ reply: z.string().min(1), definition: AgentForm.nullable() });

export interface ProposeOptions {
  state: SkillsState;
  models: Models;
  /** What the user wants, or wants changed. */
  message: string;
  /** The `id` of an earlier result, or the name of any agent in agents/. Without it, a new chat starts. */
  chat?: string;
  signal?: AbortSignal;
}

function describeProject({ connectors }: OpenChat, state: SkillsState): object {
  return {
    connectors: connectors.map(({ name, connector, problem }) => ({
      name,
      kind: connector?.kind,
      unusable: problem?.message,
    })),
    skills: state.mounted().map(({ name, description }) => ({
      name,
      description: truncate(description, MAX_DESCRIPTION),
    })),
    agents: findAgentDefinitions(state.project).definitions.map(({ name }) => name),
  };
}

/** With the project's checks in the schema, a fault goes back to the model as any malformed reply does. */
function checkedAnswer(chat: OpenChat, state: SkillsState): typeof Answer {
  return Answer.superRefine(({ definition }, context) => {
    try {
      if (definition) checkForm(chat, definition, state);
    } catch (error) {
      const { message, hint } = toProblem(error);
      context.addIssue({ code: 'custom', path: ['definition'], message: `${message} ${hint ?? ''}`.trim() });
    }
  });
}

function requireMessage(message: string): void {
  if (!message.trim()) throw new EddError('EMPTY_MESSAGE', 'Say what the agent should do.');
  if (message.length <= MAX_MESSAGE) return;
  const limit = grouped(MAX_MESSAGE);
  throw new EddError('MESSAGE_TOO_LONG', `The message is over the limit of ${limit} characters.`, {
    hint: 'Put long reference material in a skill.',
  });
}

/**
 * One turn of the New Agent chat. The last message of the result is the model's answer. After a question,
 * the proposal is still that of the turn before. Only the chat is saved: `saveProposal` writes the agent.
 */
export async function proposeAgent({
  state,
  models,
  message,
  chat: id,
  signal,
}: ProposeOptions): Promise<AgentChat> {
  requireMessage(message);
  const { project } = state;
  const chat = await loadChat(project, id);
  const system = renderPrompt('new-agent/system', describeProject(chat, state));
  const asked = redact(message.trim());
  const question = renderPrompt('new-agent/turn', {
    earlier: chat.messages.slice(-MESSAGES_SENT),
    definition: chat.pending?.form ?? chat.current?.form,
    exists: Boolean(chat.current),
    message: asked,
  });
  const request = { system, messages: [userMessage(question)], maxTokens: MAX_TOKENS };
  const { reply, definition } = await generateObject(models.get(), request, checkedAnswer(chat, state), {
    signal,
  });

  chat.messages.push({ role: 'user', text: asked }, { role: 'assistant', text: reply });
  if (definition) {
    const changesNothing = isDeepStrictEqual(definition, chat.current?.form);
    chat.pending = changesNothing ? undefined : { form: definition, base: baseOf(chat) };
  }
  writeChat(project, chat.id, chat);
  return viewOf(chat, project);
}
