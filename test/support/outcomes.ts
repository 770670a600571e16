import type { TurnOutcome } from '../../src/evals/target.ts';
import type { ConversationCase } from '../../src/evalsets/case.ts';

export function conversationCase(rest: Partial<ConversationCase> = {}): ConversationCase {
  const turns = [{ prompt: 'Hi', checks: [] }];
  return {
    type: 'conversation',
    id: 'case',
    turns,
    state: {},
    checks: [],
    metrics: [],
    rubrics: [],
    mocks: [],
    ...rest,
  };
}

/** The outcome of a conversation. A string is a turn with just that reply. */
export function talked(...turns: (string | Partial<TurnOutcome>)[]) {
  const full = turns.map((turn) => ({
    prompt: 'Hi',
    reply: '',
    calls: [],
    intermediate: [],
    ...(typeof turn === 'string' ? { reply: turn } : turn),
  }));
  return { output: full.at(-1)?.reply ?? '', state: {}, turns: full };
}
