// What an agent's settings ask of a model's provider, and which of them it cannot give.
import { EddError } from '../../core/errors.ts';
import { OFFLINE, parseModelId } from '../../models/ids.ts';
import type { ModelOptions, ModelRequest, ProviderTool } from '../../models/model.ts';
import { AgentType } from './agent-type.ts';
import type { MemberAgentSettings } from './settings.ts';

export const DEFAULT_MAX_RESULTS = 10;

function providerTools({ type, toolSettings }: MemberAgentSettings): ProviderTool[] | undefined {
  if (type === AgentType.WEB_SEARCH) return [{ type, maxUses: toolSettings?.webSearch?.maxUses }];
  return type === AgentType.CODE_EXECUTION ? [{ type }] : undefined;
}

function lacksTemperature(modelId: string): boolean {
  return modelId.toLowerCase().startsWith('anthropic:');
}

export function requestSettings(
  config: MemberAgentSettings,
  modelId: string,
): Pick<ModelRequest, 'temperature' | 'maxTokens' | 'providerTools'> {
  return {
    temperature: lacksTemperature(modelId) ? undefined : config.temperature,
    maxTokens: config.maxTokens,
    providerTools: providerTools(config),
  };
}

/** What to open an agent's models with, so that its `timeout_seconds` and `max_retries` hold. */
export function agentModelOptions(config: MemberAgentSettings): ModelOptions {
  // The provider searches within the request, so the request's limit is the only one that a search can have.
  const search = config.type === AgentType.WEB_SEARCH ? config.toolSettings?.webSearch?.timeout : undefined;
  const seconds = Math.min(config.timeoutSeconds ?? Infinity, search ?? Infinity);
  return {
    purpose: 'work',
    maxRetries: config.maxRetries,
    requestTimeoutMs: seconds === Infinity ? undefined : Math.ceil(seconds * 1000),
  };
}

/** Says which settings will have no effect on this model, and throws if the agent cannot work on it at all. */
export function unhonouredSettings(config: MemberAgentSettings, modelId: string, file?: string): string[] {
  if (modelId === OFFLINE) return [];
  const { provider } = parseModelId(modelId);
  const { type, toolSettings: { webSearch, codeExecution } = {} } = config;
  const searches = type === AgentType.WEB_SEARCH;
  const refuse = (lack: string, hint: string): never => {
    throw new EddError('MODEL_UNSUPPORTED', `${config.name}: ${modelId} ${lack}.`, { hint, file });
  };
  if (provider === 'openai' && providerTools(config))
    refuse(`has no ${type} tool`, 'Use a Gemini or an anthropic: model.');
  if (provider !== 'anthropic' && searches && webSearch?.maxUses)
    refuse('cannot limit its searches', 'Remove max_uses, or use an anthropic: model.');

  const neverSent = { top_p: config.topP, seed: config.seed, stop_sequences: config.stopSequences };
  const unused = (table: string): string =>
    `tool_settings.${table} has no effect on an agent of type ${type}.`;
  return [
    ...Object.entries(neverSent).map(
      ([key, value]) => value !== undefined && `${key} is not sent to the model.`,
    ),
    config.temperature !== undefined &&
      provider.startsWith('google') &&
      'temperature is sent, but Gemini has deprecated it and its newer models ignore it.',
    config.temperature !== undefined &&
      lacksTemperature(modelId) &&
      "temperature is not sent: Anthropic's API has none.",
    !config.plugin && !searches && webSearch && unused('web_search'),
    !config.plugin && type !== AgentType.CODE_EXECUTION && codeExecution && unused('code_execution'),
    searches &&
      webSearch?.includeRawContent &&
      "include_raw_content has no effect: the provider returns a page's title and address, never its text.",
    searches &&
      (webSearch?.maxResults ?? DEFAULT_MAX_RESULTS) !== DEFAULT_MAX_RESULTS &&
      'max_results limits the sources listed, but the provider decides how many pages it reads.',
  ].filter((warning) => typeof warning === 'string');
}
