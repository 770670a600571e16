// One turn of an ADK conversation, in the forms that ADK and its ports to other languages write.
import * as z from 'zod';
import type { Json, JsonObject } from '../../core/json.ts';
import { isRecord } from '../../core/json.ts';
import type { Mock } from '../case.ts';
import { RubricForm } from '../criteria.ts';
import { Data, Text } from '../fields.ts';
import { openObject } from '../spelling.ts';

/** ADK's own bookkeeping, which it leaves out of a trajectory. */
const FRAMEWORK_CALLS = ['adk_request_confirmation', 'adk_request_credential'];

const Call = z.lazy(() =>
  openObject({
    id: z.string().optional(),
    name: Text,
    args: Data.optional(),
    arguments: Data.optional(),
    result: z.unknown().optional(),
  }),
);

const Response = z.lazy(() =>
  openObject({ id: z.string().optional(), name: Text, response: z.unknown().optional() }),
);

const Part = z.lazy(() =>
  openObject({
    text: z.string().optional(),
    thought: z.boolean().optional(),
    function_call: Call.optional(),
    function_response: Response.optional(),
    inline_data: z.unknown().optional(),
    file_data: z.unknown().optional(),
  }),
);

export const Content = z.lazy(() =>
  z.preprocess(
    (value) => (typeof value === 'string' ? { content: value } : value),
    openObject({ parts: z.array(Part).default([]), content: z.string().optional() }),
  ),
);

export const Invocation = z.lazy(() =>
  openObject({
    user_content: Content,
    final_response: Content.optional(),
    agent_content: Content.optional(),
    tools: z.array(Call).optional(),
    intermediate_data: openObject({
      tool_uses: z.array(Call).default([]),
      tool_responses: z.array(Response).default([]),
      invocation_events: z.array(openObject({ content: Content.optional() })).default([]),
      parts: z.array(Part).default([]),
    }).optional(),
    rubrics: z.array(RubricForm).default([]),
  }),
);

type ContentForm = z.output<typeof Content>;
type InvocationForm = z.output<typeof Invocation>;

export interface RecordedCall {
  name: string;
  args: JsonObject;
  result?: unknown;
}

/** What was said, without the model's thoughts. */
export function textOf(content: ContentForm | undefined): string {
  return (
    content?.content ??
    content?.parts.flatMap((part) => (part.text && !part.thought ? part.text : [])).join('\n') ??
    ''
  );
}

export function hasMoreThanText({ parts }: ContentForm): boolean {
  return parts.some((part) => part.inline_data || part.file_data || part.function_response);
}

/** The turn's tool calls, each with its recorded result. Undefined if the turn says nothing about tools. */
export function callsOf({
  tools,
  intermediate_data: data,
  agent_content,
}: InvocationForm): RecordedCall[] | undefined {
  const parts = data
    ? [...data.parts, ...data.invocation_events.flatMap((event) => event.content?.parts ?? [])]
    : (agent_content?.parts ?? []);
  const calls = [
    ...(tools ?? []),
    ...(data?.tool_uses ?? []),
    ...parts.flatMap((part) => part.function_call ?? []),
  ];
  if (!tools && !data && calls.length === 0) return undefined;
  const responses = [
    ...(data?.tool_responses ?? []),
    ...parts.flatMap((part) => part.function_response ?? []),
  ];
  return calls
    .filter(({ name }) => !FRAMEWORK_CALLS.includes(name))
    .map((call) => {
      const at = responses.findIndex(({ id, name }) => (id && call.id ? id === call.id : name === call.name));
      const [answer] = at < 0 ? [] : responses.splice(at, 1);
      return {
        name: call.name,
        args: call.args ?? call.arguments ?? {},
        result: call.result ?? answer?.response,
      };
    });
}

/** ADK wraps a tool's plain result as `{"result": ...}`. */
export function toMock({ name, args, result }: RecordedCall): Mock[] {
  if (result === undefined) return [];
  const plain =
    isRecord(result) && Object.keys(result).join() === 'result' ? (result.result as Json) : result;
  return [{ tool: name, args, result: typeof plain === 'string' ? plain : JSON.stringify(plain) }];
}
