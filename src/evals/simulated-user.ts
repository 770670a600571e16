import * as z from 'zod';
import { renderPrompt } from '../core/templates.ts';
import type { Scenario } from '../evalsets/case.ts';
import { userMessage } from '../models/model.ts';
import { generateObject } from '../models/structured.ts';
import type { CaseContext, TurnOutcome } from './target.ts';

const Move = z
  .object({ finished: z.boolean(), message: z.string() })
  .refine(
    ({ finished, message }) => finished || message.trim() !== '',
    'a message is needed unless finished',
  );

/** What the user of a scenario says after `turns`, or undefined when the conversation is over. */
export async function nextUserMessage(
  scenario: Scenario,
  turns: readonly TurnOutcome[],
  { models, signal }: CaseContext,
): Promise<string | undefined> {
  if (turns.length === 0) return scenario.startingPrompt;
  if (turns.length >= scenario.maxTurns) return undefined;
  // A user sees what the agent says, but not its tool calls.
  const conversation = turns.map(({ prompt, intermediate, reply }) => ({
    you: prompt,
    assistant: [...intermediate, reply].join('\n'),
  }));
  const request = {
    system: renderPrompt('simulated-user/role', scenario),
    messages: [userMessage(renderPrompt('simulated-user/conversation', { conversation }))],
  };
  const { finished, message } = await generateObject(models(scenario.model), request, Move, { signal });
  return finished ? undefined : message;
}
