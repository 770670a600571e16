import { OpenAI } from 'openai';
import { type Adapter, type Connection, withoutEnvironment } from './adapter.ts';
import { readChatReply, toChatBody } from './openai-chat.ts';
import { readResponse, toResponsesBody } from './openai-responses.ts';
import { openAiLacks } from './openai-shared.ts';
import { callOptions, clientOptions } from './stainless.ts';

/** These refuse tools in a chat completion, through a gateway too. */
const NEEDS_RESPONSES = /^gpt-(5\.[6-9]|[6-9])/;

/** OpenAI itself gets the Responses API. Chat completions are what every other server has. */
export async function connect(connection: Connection): Promise<Adapter> {
  const { name, endpoint } = connection;
  const options = await clientOptions(connection);
  const client = withoutEnvironment(() => new OpenAI(options));
  return async (request, signal) => {
    const [providerTool] = request.providerTools ?? [];
    if (providerTool) throw openAiLacks(providerTool.type, 'Use a Gemini or an anthropic: model.');
    if (endpoint.official || NEEDS_RESPONSES.test(name)) {
      const response = await client.responses.create(toResponsesBody(request, name), callOptions(signal));
      return readResponse(response, request);
    }
    const completion = await client.chat.completions.create(toChatBody(request, name), callOptions(signal));
    return readChatReply(completion, request, name);
  };
}
