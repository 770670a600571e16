import { codeOf, EddError, isEddError, messageOf } from '../../core/errors.ts';
import { loadProject } from '../../core/project.ts';
import { redact } from '../../core/secrets.ts';
import { renderPrompt } from '../../core/templates.ts';
import type { TimelineEvent } from '../../core/timeline.ts';
import { addUsage, NO_USAGE } from '../../core/usage.ts';
import { ambientModels } from '../../models/ambient.ts';
import { isModelFailure } from '../../models/failure.ts';
import type { ModelSource } from '../../models/model.ts';
import { openModels, requireCredentials } from '../../models/open.ts';
import type { AgentReply, AssembledAgent } from '../assemble.ts';
import type { AgentType } from './agent-type.ts';
import { BaseMemberAgent, type ExecuteOptions } from './base.ts';
import type { MemberAgentConfig } from './config.ts';
import { agentModelOptions, unhonouredSettings } from './provider-settings.ts';
import { MemberAgentResult, type UsageInfo } from './result.ts';

function usageOf(timeline: readonly TimelineEvent[]): UsageInfo {
  const usage = timeline.reduce(
    (sum, step) => (step.type === 'llm_call' ? addUsage(sum, step.usage) : sum),
    NO_USAGE,
  );
  return {
    requests: usage.requests,
    inputTokens: usage.input_tokens,
    outputTokens: usage.output_tokens,
    cachedTokens: usage.cached_tokens,
    totalTokens: usage.input_tokens + usage.output_tokens,
    costUsd: usage.cost_usd,
  };
}

function failureOf(error: unknown): { errorMessage: string; errorCode: string; maxRetriesExceeded: boolean } {
  const hint = isEddError(error) ? error.hint : undefined;
  return {
    errorMessage: redact([messageOf(error), hint].filter(Boolean).join(' ')),
    errorCode: codeOf(error) ?? 'EXECUTION_ERROR',
    // What may be retried comes this far only when the retries are used up.
    maxRetriesExceeded: isModelFailure(error) && (error.remedy === 'retry' || error.remedy === 'slow'),
  };
}

/** Throws at once when credentials are missing. In the host the parent has the keys, and does the retrying. */
function modelsOf(config: MemberAgentConfig): ModelSource {
  const ambient = ambientModels();
  if (ambient) return ambient;
  const project = loadProject();
  const models = openModels(project, { ...agentModelOptions(config), model: config.model });
  requireCredentials(project, models.id);
  return models.get;
}

/** A member agent that is a model with instructions, skills and the provider's tool for its type. */
export abstract class ModelMemberAgent extends BaseMemberAgent {
  /** The settings that the model's provider cannot honour. */
  readonly warnings: readonly string[];
  readonly #settings: MemberAgentConfig;
  readonly #models: ModelSource;
  #opened?: Promise<{ agent: AssembledAgent; close(): void }>;
  #warned = false;

  /** The class says which of the provider's tools it has, whatever name its type was registered under. */
  constructor(config: MemberAgentConfig, type: AgentType) {
    super(config);
    this.#settings = { ...config, type };
    this.#models = modelsOf(this.#settings);
    this.warnings = unhonouredSettings(this.#settings, this.#models(config.model).id);
  }

  /** Checks and loads the agent's skills. The first `execute` does so too. */
  override async initialize(): Promise<void> {
    await this.#assembled();
  }

  /** A failure is a result with an `errorCode`. It rejects only when `signal` aborts. */
  override async execute(
    task: string,
    context?: Record<string, unknown>,
    options: ExecuteOptions = {},
  ): Promise<MemberAgentResult> {
    const { agentName, agentType, logger } = this;
    const modelId = this.#models(this.config.model).id;
    const start = performance.now();
    const id = logger.logExecutionStart({ agentName, agentType, task, modelId });
    if (!this.#warned) for (const warning of this.warnings) logger.logWarning(id, `${agentName}: ${warning}`);
    this.#warned = true;

    const timeline: TimelineEvent[] = [];
    let retryCount = 0;
    const counting: ModelSource = (name) => {
      const model = this.#models(name);
      const onRetry = (): number => retryCount++;
      return { id: model.id, generate: (request, call) => model.generate(request, { ...call, onRetry }) };
    };
    const outcome = await this.#ask(task, context, options, counting, timeline).catch((error: unknown) => ({
      error,
    }));
    const failed = 'error' in outcome;
    if (failed) options.signal?.throwIfAborted();
    if (failed) logger.logError(id, outcome.error);

    const details = {
      agentName,
      agentType,
      usageInfo: usageOf(timeline),
      executionTimeMs: Math.round(performance.now() - start),
      retryCount,
      warningMessage: this.warnings.join(' ') || undefined,
      metadata: {
        modelId,
        timeline,
        ...(!failed && { sources: outcome.sources, messages: outcome.messages }),
      },
    };
    const result = failed
      ? MemberAgentResult.error({ ...details, ...failureOf(outcome.error) })
      : MemberAgentResult.success({ ...details, content: outcome.reply });
    logger.logExecutionComplete(id, result);
    return result;
  }

  /** Ends the threads that ran its skills. */
  override async cleanup(): Promise<void> {
    const opened = this.#opened;
    this.#opened = undefined;
    (await opened?.catch(() => undefined))?.close();
  }

  async #assembled(): Promise<AssembledAgent> {
    this.#opened ??= import('./open-member.ts').then(({ openMember }) =>
      openMember(this.#settings, this.#models),
    );
    try {
      return (await this.#opened).agent;
    } catch (error) {
      // A skill that is promoted meanwhile is found by the next try.
      this.#opened = undefined;
      throw error;
    }
  }

  async #ask(
    task: string,
    context: Record<string, unknown> | undefined,
    { history = [], signal = new AbortController().signal }: ExecuteOptions,
    models: ModelSource,
    timeline: TimelineEvent[],
  ): Promise<AgentReply> {
    if (typeof task !== 'string' || !task.trim()) throw new EddError('EMPTY_TASK', 'The task has no text.');
    const hasContext = Object.keys(context ?? {}).length > 0;
    return (await this.#assembled()).respond({
      history,
      message: hasContext ? renderPrompt('member-task', { task, context }) : task,
      state: {},
      record: (step) => timeline.push({ ...step, at: Date.now() }),
      signal,
      models,
    });
  }
}
