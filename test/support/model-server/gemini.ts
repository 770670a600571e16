import * as z from 'zod';
import {
  type Args,
  type Dialect,
  ensure,
  type HttpFault,
  message,
  objectsIn,
  type SeenMessage,
} from './types.ts';

const SIGNATURE = Buffer.from('signed by the local model server').toString('base64');
const camel = (key: string) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** As in protobuf's JSON, every field is optional and may be written in snake case. Others are refused. */
function proto<Shape extends z.ZodRawShape>(shape: Shape, opaque = '') {
  const others = Object.fromEntries(opaque.split(' ').map((name) => [name, z.unknown()])) as object;
  const fields = (value: unknown) =>
    value && typeof value === 'object'
      ? Object.fromEntries(
          Object.entries(value).flatMap(([key, inner]) => (inner === null ? [] : [[camel(key), inner]])),
        )
      : value;
  return z.preprocess(fields, z.strictObject({ ...others, ...shape }).partial());
}

const text = z.string();
const object = z.record(text, z.unknown());
const Part = proto(
  {
    text,
    thought: z.boolean(),
    thoughtSignature: text,
    inlineData: proto({ mimeType: text, data: text }),
    functionCall: proto({ id: text, name: text, args: object }),
    functionResponse: proto({ id: text, name: text, response: object }),
  },
  'fileData executableCode codeExecutionResult toolCall toolResponse',
);
const Content = proto({ role: text, parts: z.array(Part).min(1) });
const Declaration = proto(
  {
    name: text.regex(/^[A-Za-z_][A-Za-z0-9_.:-]{0,127}$/, 'Invalid function name'),
    description: text,
    parameters: object,
    parametersJsonSchema: object,
  },
  'response responseJsonSchema behavior',
);
const Body = proto(
  {
    contents: z.array(Content),
    systemInstruction: Content,
    tools: z.array(
      proto(
        { functionDeclarations: z.array(Declaration), googleSearch: object, codeExecution: object },
        'urlContext',
      ),
    ),
    toolConfig: proto({ includeServerSideToolInvocations: z.boolean() }, 'functionCallingConfig'),
    generationConfig: proto(
      {
        temperature: z.number().min(0).max(2),
        maxOutputTokens: z.int().min(1).max(65_536),
        responseMimeType: text,
        responseSchema: object,
        responseJsonSchema: object,
      },
      'topP topK seed candidateCount stopSequences thinkingConfig responseModalities presencePenalty frequencyPenalty',
    ),
  },
  'safetySettings labels cachedContent',
);

function readContent({ role = 'user', parts = [] }: z.output<typeof Content>): SeenMessage {
  const results = parts.flatMap(({ functionResponse: result }) => {
    if (!result) return [];
    const said = result.response?.output ?? result.response?.error ?? result.response;
    return {
      name: result.name ?? '',
      text: typeof said === 'string' ? said : JSON.stringify(said),
      ok: !result.response?.error,
    };
  });
  return message(role === 'model' ? 'assistant' : results.length > 0 ? 'tool' : 'user', {
    text: parts.flatMap((part) => (part.thought ? [] : (part.text ?? []))).join('\n'),
    calls: parts.flatMap(({ functionCall: call }) =>
      call ? { name: call.name ?? '', args: call.args ?? {} } : [],
    ),
    results,
  });
}

function checkTurns(contents: z.output<typeof Content>[]): void {
  ensure(contents.length > 0, 'contents is not specified.');
  const turnStart = contents.findLastIndex(
    ({ role, parts }) => role !== 'model' && parts?.some((part) => part.text),
  );
  for (let at = 0; at <= contents.length; at++) {
    ensure(['user', 'model'].includes(contents[at]?.role ?? 'user'), 'Please use a valid role: user, model.');
    const calls = contents[at - 1]?.parts?.filter((part) => part.functionCall) ?? [];
    const results = contents[at]?.parts?.flatMap((part) => part.functionResponse ?? []) ?? [];
    ensure(
      calls.length === results.length,
      'The number of function response parts must equal the number of function call parts.',
    );
    ensure(
      results.every(({ id, name }) =>
        calls.some(({ functionCall: call }) => call?.name === name && call?.id === id),
      ),
      'A function response must echo the id and name of its call.',
    );
    ensure(
      at <= turnStart || !calls[0] || calls[0].thoughtSignature,
      'Function call is missing a thought_signature.',
    );
  }
}

const ERRORS: Record<HttpFault, [number, string]> = {
  bad_request: [400, 'INVALID_ARGUMENT'],
  bad_key: [400, 'INVALID_ARGUMENT'],
  unknown_model: [404, 'NOT_FOUND'],
  rate_limit: [429, 'RESOURCE_EXHAUSTED'],
  daily_quota: [429, 'RESOURCE_EXHAUSTED'],
  server_error: [500, 'INTERNAL'],
  overloaded: [503, 'UNAVAILABLE'],
};
const FINISH: Record<string, string> = {
  safety: 'SAFETY',
  max_tokens: 'MAX_TOKENS',
  malformed_call: 'MALFORMED_FUNCTION_CALL',
  unknown_finish: 'A_NEW_REASON',
};

export const gemini: Dialect = {
  knownModel: /^gemini-([\d.]+-)?(flash|pro|hydrogen)\b/,

  route(path) {
    const match =
      /^\/v1(?:beta1?)?\/((?:projects\/[^/]+\/locations\/[^/]+\/)?publishers\/google\/)?models\/([^/]+):generateContent$/.exec(
        path,
      );
    return match ? { provider: match[1] ? 'vertex' : 'gemini', model: match[2] as string } : undefined;
  },

  read(body, provider) {
    const {
      contents = [],
      systemInstruction,
      tools = [],
      toolConfig,
      generationConfig: config = {},
    } = Body.parse(body);
    checkTurns(contents);
    if (provider === 'vertex') {
      const parts = contents.flatMap(({ parts = [] }) => parts);
      ensure(!parts.some((part) => part.functionCall?.id ?? part.functionResponse?.id), 'Unknown name "id".');
      ensure(!parts.some((part) => part.text === ''), 'It must have a text parameter.');
      ensure(
        !toolConfig?.includeServerSideToolInvocations,
        'Unknown name "includeServerSideToolInvocations".',
      );
    }
    const declared = tools.flatMap((tool) => tool.functionDeclarations ?? []);
    const providerTools = tools.flatMap((tool) =>
      tool.googleSearch ? 'web_search' : tool.codeExecution ? 'code_execution' : [],
    );
    const responseSchema = config.responseJsonSchema ?? config.responseSchema;
    ensure(
      !objectsIn(responseSchema).some((part) => part.$ref && Object.keys(part).some((key) => key[0] !== '$')),
      'Nothing may stand beside a $ref.',
    );
    ensure(declared.length <= 512, 'At most 512 function declarations can be specified.');
    ensure(!declared.some(({ parameters }) => parameters?.$schema), 'Unknown name "$schema" in parameters.');
    ensure(
      !responseSchema || config.responseMimeType === 'application/json',
      'A response schema needs application/json.',
    );
    ensure(
      provider === 'vertex' ||
        !declared[0] ||
        !providerTools[0] ||
        toolConfig?.includeServerSideToolInvocations,
      'Please enable tool_config.include_server_side_tool_invocations to use built-in tools with function calling.',
    );
    return {
      system: systemInstruction ? readContent(systemInstruction).text : '',
      messages: contents.map(readContent),
      tools: declared.map(({ name = '', description = '', parameters = {}, parametersJsonSchema }) => ({
        name,
        description,
        parameters: parametersJsonSchema ?? parameters,
      })),
      providerTools,
      responseSchema,
      temperature: config.temperature,
      maxTokens: config.maxOutputTokens,
    };
  },

  write({ text, calls, thought, sources, usage, modelVersion, fault = '' }, request) {
    const usageMetadata = {
      promptTokenCount: usage.input,
      candidatesTokenCount: usage.output,
      totalTokenCount: usage.input + usage.output,
    };
    if (fault === 'blocked_prompt')
      return { promptFeedback: { blockReason: 'SAFETY' }, usageMetadata, modelVersion };
    const parts: Args[] = [];
    if (thought) parts.push({ text: thought, thought: true });
    if (request.providerTools.includes('code_execution')) {
      parts.push(
        { executableCode: { language: 'PYTHON', code: 'print(1)' } },
        { codeExecutionResult: { outcome: 'OUTCOME_OK', output: '1' } },
      );
    }
    if (text || calls.length === 0) parts.push({ text });
    parts.push(
      ...calls.map((functionCall, at) => ({
        functionCall: { ...functionCall, id: request.provider === 'gemini' ? `id.${at}` : undefined },
        thoughtSignature: at === 0 ? SIGNATURE : undefined,
      })),
    );
    const candidate = {
      content: ['', 'max_tokens', 'unknown_finish'].includes(fault)
        ? { role: 'model', parts }
        : { role: 'model' },
      finishReason: FINISH[fault] ?? 'STOP',
      groundingMetadata: sources && {
        webSearchQueries: [request.text],
        groundingChunks: sources.map(({ title, url }) => ({ web: { title, uri: url } })),
      },
    };
    return { candidates: [candidate], usageMetadata, modelVersion };
  },

  error(fault, message, retryAfter) {
    const [code, status] = ERRORS[fault];
    const detail = (type: string, fields: object) => ({
      '@type': `type.googleapis.com/google.rpc.${type}`,
      ...fields,
    });
    const details = [];
    if (fault === 'bad_key') details.push(detail('ErrorInfo', { reason: 'API_KEY_INVALID' }));
    if (code === 429) {
      const quotaId = `GenerateRequestsPer${fault === 'daily_quota' ? 'Day' : 'Minute'}PerProjectPerModel`;
      details.push(
        detail('QuotaFailure', { violations: [{ quotaId }] }),
        detail('RetryInfo', { retryDelay: `${retryAfter}s` }),
      );
    }
    return { status: code, body: { error: { code, message, status, details } } };
  },
};
