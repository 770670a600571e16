// ADK's two older forms: a list of turns, which is one case, and a list of named sessions.
import { basename } from 'node:path';
import * as z from 'zod';
import type { KeyPath } from '../../core/documents.ts';
import { validate } from '../../core/validate.ts';
import type { ConversationCase } from '../case.ts';
import { Data, Id, Text } from '../fields.ts';
import { type Dialect, type Source, uncheckable } from '../source.ts';
import { openObject, snakeKeys } from '../spelling.ts';
import { SessionInput, sessionOf } from './adk.ts';
import { toMock } from './adk-content.ts';
import { scoreAsAdk, toTurn } from './adk-scoring.ts';

const Turns = z.lazy(() =>
  z
    .array(
      openObject({
        query: Text,
        reference: z.string().default(''),
        expected_tool_use: z
          .array(
            openObject({
              tool_name: Text,
              tool_input: Data.default({}),
              mock_tool_output: z.unknown().optional(),
            }),
          )
          .optional(),
        // A record of what sub-agents said, which no metric reads.
        expected_intermediate_agent_responses: z.unknown().optional(),
      }),
    )
    .min(1, 'cannot be empty'),
);

const Sessions = z.lazy(() =>
  z.array(
    openObject({
      name: Id,
      data: Turns,
      initial_session: SessionInput.optional(),
      initial_state: openObject({ session: SessionInput.optional() }).optional(),
    }),
  ),
);

function toCase(id: string, turns: z.output<typeof Turns>, at: KeyPath, source: Source): ConversationCase {
  const testCase: ConversationCase = {
    type: 'conversation',
    id,
    turns: [],
    state: {},
    checks: [],
    metrics: [],
    rubrics: [],
    mocks: [],
  };
  turns.forEach(({ query, reference, expected_tool_use: uses, claims }, index) => {
    const calls = uses?.map((use) => ({
      name: use.tool_name,
      args: use.tool_input,
      result: use.mock_tool_output,
    }));
    testCase.turns.push(toTurn(query, reference, calls));
    testCase.mocks.push(...(calls ?? []).flatMap(toMock));
    for (const key of claims) testCase.unrunnable = uncheckable(source, [...at, index], key);
  });
  return testCase;
}

function isTurn(value: unknown): boolean {
  const turn = snakeKeys(value);
  return (
    'expected_tool_use' in turn || ('query' in turn && 'reference' in turn && !('should_trigger' in turn))
  );
}

function isSession(value: unknown): boolean {
  const { data } = snakeKeys(value);
  return Array.isArray(data) && data.some((turn) => 'query' in snakeKeys(turn));
}

export const adkLegacy: Dialect = {
  name: 'adk-legacy',
  outline: '[{"query", "reference", "expected_tool_use"}] or [{"name", "data"}]',
  sharesConfig: true,
  matches: (value) => Array.isArray(value) && value.some((item) => isTurn(item) || isSession(item)),
  read(source) {
    const { document } = source;
    const entries = (document.value as unknown[]).some(isSession)
      ? validate(Sessions, document).map(({ name, data, initial_session, initial_state }, index) => ({
          at: [index],
          testCase: {
            ...toCase(String(name), data, [index, 'data'], source),
            ...sessionOf(initial_session ?? initial_state?.session, [index], source),
          },
        }))
      : [
          {
            at: [],
            testCase: toCase(
              basename(document.file).replace(/(\.test|\.evalset)?\.\w+$/i, ''),
              validate(Turns, document),
              [],
              source,
            ),
          },
        ];
    scoreAsAdk(entries, source);
    return entries;
  },
};
