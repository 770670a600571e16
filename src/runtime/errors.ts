import { EddError, type ErrorDetails } from '../core/errors.ts';

/**
 * An error of the session runtime. `code` is stable, and is what a `turn.failed` event carries.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { AgentRuntimeError, OutputNotActive } from 'edd-agent-tools';
 *
 * const error = new OutputNotActive('Too late.');
 * assert.ok(error instanceof AgentRuntimeError);
 * assert.equal(error.code, 'OUTPUT_NOT_ACTIVE');
 * ```
 */
export class AgentRuntimeError extends EddError {
  constructor(code: string, message: string, details?: ErrorDetails) {
    super(code, message, details);
    this.name = new.target.name;
  }
}

function withCode(code: string): new (message: string, details?: ErrorDetails) => AgentRuntimeError {
  return class extends AgentRuntimeError {
    constructor(message: string, details?: ErrorDetails) {
      super(code, message, details);
    }
  };
}

/**
 * An `EventLog` or `OutputWriter` was used that no runtime had made.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { AgentRuntimeNotConfigured, OutputWriter } from 'edd-agent-tools';
 *
 * await assert.rejects(new OutputWriter().write('Hello'), AgentRuntimeNotConfigured);
 * ```
 */
export class AgentRuntimeNotConfigured extends withCode('AGENT_RUNTIME_NOT_CONFIGURED') {}

/**
 * One session's event log was used in a request of another.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { SessionContextBindingMismatch } from 'edd-agent-tools';
 *
 * assert.equal(new SessionContextBindingMismatch('Why.').code, 'SESSION_CONTEXT_BINDING_MISMATCH');
 * ```
 */
export class SessionContextBindingMismatch extends withCode('SESSION_CONTEXT_BINDING_MISMATCH') {}

/**
 * The plugin could not be compiled or imported, or does not export an agent class of that name.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { AgentExecutorLoadFailed } from 'edd-agent-tools';
 *
 * assert.equal(new AgentExecutorLoadFailed('Why.').code, 'AGENT_EXECUTOR_LOAD_FAILED');
 * ```
 */
export class AgentExecutorLoadFailed extends withCode('AGENT_EXECUTOR_LOAD_FAILED') {}

/**
 * The agent's constructor or `init` threw.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { AgentInitFailed } from 'edd-agent-tools';
 *
 * assert.equal(new AgentInitFailed('Why.').code, 'AGENT_INIT_FAILED');
 * ```
 */
export class AgentInitFailed extends withCode('AGENT_INIT_FAILED') {}

/**
 * `execute` returned neither a `Complete` nor an `InputRequired`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { InvalidExecutionResult } from 'edd-agent-tools';
 *
 * assert.equal(new InvalidExecutionResult('Why.').code, 'INVALID_EXECUTION_RESULT');
 * ```
 */
export class InvalidExecutionResult extends withCode('INVALID_EXECUTION_RESULT') {}

/**
 * `output.write` was called after its request had ended.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { OutputNotActive } from 'edd-agent-tools';
 *
 * assert.equal(new OutputNotActive('Why.').code, 'OUTPUT_NOT_ACTIVE');
 * ```
 */
export class OutputNotActive extends withCode('OUTPUT_NOT_ACTIVE') {}

/**
 * `eventLog.append` was called outside `execute`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { EventAppendNotActive } from 'edd-agent-tools';
 *
 * assert.equal(new EventAppendNotActive('Why.').code, 'EVENT_APPEND_NOT_ACTIVE');
 * ```
 */
export class EventAppendNotActive extends withCode('EVENT_APPEND_NOT_ACTIVE') {}

/**
 * A value is not plain JSON, or is too large for an event.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { EventSerializationFailed } from 'edd-agent-tools';
 *
 * assert.equal(new EventSerializationFailed('Why.').code, 'EVENT_SERIALIZATION_FAILED');
 * ```
 */
export class EventSerializationFailed extends withCode('EVENT_SERIALIZATION_FAILED') {}

/**
 * The store could not be opened, read or written.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { DataSystemError } from 'edd-agent-tools';
 *
 * assert.equal(new DataSystemError('Why.').code, 'DATA_SYSTEM_ERROR');
 * ```
 */
export class DataSystemError extends withCode('DATA_SYSTEM_ERROR') {}
