import type { BaseMemberAgent } from '../../agents/members/base.ts';
import { EddError } from '../../core/errors.ts';
import type { Message } from '../../models/model.ts';
import { InvalidExecutionResult } from '../errors.ts';
import { AgentExecutor, Complete, type RequestContext } from '../executor.ts';

/** What a `BaseMemberAgent` plugin's turn is sent as its message. */
export interface MemberTask {
  task: string;
  history: Message[];
}

/** Hosts a plugin that extends `BaseMemberAgent`. */
export class MemberExecutor extends AgentExecutor {
  constructor(readonly agent: BaseMemberAgent) {
    super();
  }

  override init(): Promise<void> {
    return this.agent.initialize();
  }

  async execute({ input, signal }: RequestContext<MemberTask>): Promise<Complete> {
    const { task, history } = input.message;
    const result = await this.agent.execute(task, undefined, { history, signal });
    if (typeof result?.isError !== 'function') {
      const hint = 'Return MemberAgentResult.success(...) or MemberAgentResult.error(...).';
      throw new InvalidExecutionResult('execute did not return a MemberAgentResult.', { hint });
    }
    if (result.isError())
      throw new EddError(result.errorCode ?? 'EXECUTION_ERROR', result.errorMessage ?? 'The agent failed.');
    return new Complete(result.content);
  }
}
