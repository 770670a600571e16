export const ResultStatus = { SUCCESS: 'success', ERROR: 'error', WARNING: 'warning' } as const;
export type ResultStatus = (typeof ResultStatus)[keyof typeof ResultStatus];

/** edd's own agents fill in all of these. A plugin gives what it knows. */
export interface UsageInfo {
  requests?: number;
  inputTokens?: number;
  outputTokens?: number;
  cachedTokens?: number;
  totalTokens?: number;
  /** Null when the model's price is unknown. */
  costUsd?: number | null;
  [figure: string]: unknown;
}

export interface ResultDetails {
  executionTimeMs?: number;
  usageInfo?: UsageInfo;
  errorCode?: string;
  warningMessage?: string;
  retryCount?: number;
  maxRetriesExceeded?: boolean;
  metadata?: Record<string, unknown>;
}

type Attributed = ResultDetails & { agentName: string; agentType: string };
type Arguments<Key extends string> =
  | [init: Attributed & Record<Key, string>]
  | [text: string, agentName: string, agentType: string, details?: ResultDetails];

function named<Key extends string>(key: Key, args: Arguments<Key>): Attributed {
  if (args.length === 1) return args[0];
  const [text, agentName, agentType, details] = args;
  return { ...details, [key]: text, agentName, agentType };
}

/**
 * What one task of a member agent came to.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { MemberAgentResult } from 'edd-agent-tools';
 *
 * assert.ok(MemberAgentResult.success({ content: '42', agentName: 'sum', agentType: 'plain' }).isSuccess());
 * assert.equal(MemberAgentResult.error('No data.', 'sum', 'plain', { errorCode: 'EMPTY' }).errorCode, 'EMPTY');
 * ```
 */
export class MemberAgentResult implements ResultDetails {
  declare readonly status: ResultStatus;
  declare readonly agentName: string;
  declare readonly agentType: string;
  declare readonly executionTimeMs?: number;
  declare readonly usageInfo?: UsageInfo;
  declare readonly errorMessage?: string;
  declare readonly errorCode?: string;
  /** It may accompany a success: a setting that the provider could not honour, for one. */
  declare readonly warningMessage?: string;
  readonly content: string;
  readonly timestamp: Date = new Date();
  readonly retryCount: number;
  readonly maxRetriesExceeded: boolean;
  /** edd's own agents give `modelId`, `sources` and `timeline`. */
  readonly metadata: Record<string, unknown>;

  constructor(init: Attributed & { status: ResultStatus; content?: string; errorMessage?: string }) {
    Object.assign(this, init);
    this.content = init.content ?? '';
    this.retryCount = init.retryCount ?? 0;
    this.maxRetriesExceeded = init.maxRetriesExceeded ?? false;
    this.metadata = init.metadata ?? {};
  }

  static success(...args: Arguments<'content'>): MemberAgentResult {
    return new MemberAgentResult({ ...named('content', args), status: ResultStatus.SUCCESS });
  }

  static error(...args: Arguments<'errorMessage'>): MemberAgentResult {
    return new MemberAgentResult({ ...named('errorMessage', args), status: ResultStatus.ERROR });
  }

  isSuccess(): boolean {
    return this.status === ResultStatus.SUCCESS;
  }

  isError(): boolean {
    return this.status === ResultStatus.ERROR;
  }
}
