import type { Content, GenerateContentConfig, GoogleGenAI, HttpOptions, Tool } from '@google/genai';
import { messageOf } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { AuthenticationError, unsupported } from '../failure.ts';
import type { Message, ModelRequest, ProviderTool } from '../model.ts';
import { type Adapter, type Connection, withoutEnvironment } from './adapter.ts';
import { readGeminiReply } from './gemini-reply.ts';
import { historyFor } from './history.ts';
import { forGeminiReply } from './schemas.ts';
import { GEMINI_NAME, wireName } from './tool-names.ts';
import { createFetch } from './transport.ts';

const MAX_TOOLS = 512;
/** Google's documented stand-in, for calls that no Gemini model made. */
const NO_SIGNATURE = 'skip_thought_signature_validator';

function toContent(message: Message): Content {
  if (message.role === 'user') {
    return {
      role: 'user',
      parts: message.parts.map((part) => ('text' in part ? part : { inlineData: part })),
    };
  }
  if (message.role === 'tool') {
    const parts = message.results.map(({ call, text, ok }) => ({
      functionResponse: {
        id: call.id,
        name: wireName(call.name, GEMINI_NAME),
        response: ok ? { output: text } : { error: text },
      },
    }));
    return { role: 'user', parts };
  }
  if (message.native) return message.native.content as Content;
  const calls = message.calls.map(({ name, args }) => ({
    functionCall: { name: wireName(name, GEMINI_NAME), args },
    thoughtSignature: NO_SIGNATURE,
  }));
  return {
    role: 'model',
    parts: message.text ? [{ text: message.text }, ...calls] : calls,
  };
}

function toProviderTool(tool: ProviderTool): Tool {
  if (tool.type === 'code_execution') return { codeExecution: {} };
  if (tool.maxUses === undefined) return { googleSearch: {} };
  throw unsupported('Gemini', 'a limit on web searches (max_uses)', 'Remove it, or use an anthropic: model.');
}

function toConfig(request: ModelRequest, isVertex: boolean): GenerateContentConfig {
  const { system, tools = [], providerTools = [], responseSchema, temperature, maxTokens } = request;
  if (tools.length > MAX_TOOLS) {
    throw unsupported(
      'Gemini',
      plural(tools.length, 'tool'),
      `It takes ${MAX_TOOLS} at most. Exclude some skills.`,
    );
  }
  const functionDeclarations = tools.map(({ name, description, parameters }) => ({
    name: wireName(name, GEMINI_NAME),
    description,
    parametersJsonSchema: parameters,
  }));
  const all = [...(tools.length > 0 ? [{ functionDeclarations }] : []), ...providerTools.map(toProviderTool)];
  const isMixed = tools.length > 0 && providerTools.length > 0;
  return {
    systemInstruction: system || undefined,
    tools: all.length > 0 ? all : undefined,
    // Vertex AI has no such field.
    toolConfig: isMixed && !isVertex ? { includeServerSideToolInvocations: true } : undefined,
    responseMimeType: responseSchema && 'application/json',
    responseJsonSchema: responseSchema && forGeminiReply(responseSchema),
    temperature,
    maxOutputTokens: maxTokens,
    automaticContinuation: false,
  };
}

async function createClient(connection: Connection): Promise<Pick<GoogleGenAI, 'models'>> {
  const { url, official, key, cloud, keyHint } = connection.endpoint;
  const vertexai = connection.provider === 'google-vertex';
  const httpOptions = { baseUrl: official ? undefined : url };
  const options = { vertexai, apiVersion: vertexai ? 'v1' : 'v1beta', httpOptions };
  if (!cloud) {
    // This build has no credential discovery, reads no variable and loads in half the time.
    const { GoogleGenAI } = (await import('@google/genai/web')) as unknown as typeof import('@google/genai');
    return new GoogleGenAI({ ...options, apiKey: key });
  }
  const { GoogleGenAI } = await import('@google/genai');
  const { project, location, credentialsFile } = cloud;
  const googleAuthOptions = { keyFilename: credentialsFile, projectId: project };
  const client = withoutEnvironment(
    () => new GoogleGenAI({ ...options, project, location, googleAuthOptions }),
  );
  // Signing in now tells bad credentials from a bad reply.
  const { apiClient } = client as unknown as { apiClient: { getAuthHeaders(): Promise<Headers> } };
  await apiClient.getAuthHeaders().catch((error: unknown) => {
    throw new AuthenticationError(
      'BAD_API_KEY',
      `Could not sign in to Google Cloud: ${messageOf(error)}`,
      keyHint,
    );
  });
  return client;
}

export async function connect(connection: Connection): Promise<Adapter> {
  const { models } = await createClient(connection);
  const fetch = await createFetch(connection);
  const { name, provider } = connection;
  return async (request, callerSignal) => {
    const httpOptions: HttpOptions = { fetch: (url, init) => fetch(url, { ...init, callerSignal }) };
    const response = await models.generateContent({
      model: name,
      contents: historyFor(provider, request.messages).map(toContent),
      config: { ...toConfig(request, provider === 'google-vertex'), httpOptions },
    });
    return readGeminiReply(response, request, connection);
  };
}
