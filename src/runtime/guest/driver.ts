// Runs inside a plugin's thread: one instance of its class for each session.
import { pathToFileURL } from 'node:url';
import { EddError } from '../../core/errors.ts';
import { didYouMean } from '../../core/text.ts';
import { type Driver, type Link, toWire } from '../../skills/host/protocol.ts';
import { AgentInitFailed, InvalidExecutionResult } from '../errors.ts';
import { AgentExecutor, Complete, InputRequired, type SessionContext } from '../executor.ts';
import type { GuestCall, LoadCall, TurnCall, TurnReturn } from '../plugin/protocol.ts';
import { type Binding, requestContext, sessionContext, toJsonText } from './contexts.ts';
import { MemberExecutor } from './member-executor.ts';
import { claimTicket, type GuestRun, startRun, watchLoops } from './runs.ts';

interface Instance {
  executor: AgentExecutor;
  session: SessionContext;
  binding: Binding;
}

const instances = new Map<string, Instance>();
let createExecutor: () => AgentExecutor;

async function load({ module, config, shared }: LoadCall): Promise<boolean> {
  watchLoops(shared);
  const exported = await import(pathToFileURL(module).href);
  const name = config.plugin?.agentClass as string;
  const AgentClass = exported[name] ?? (exported.default?.name === name ? exported.default : undefined);
  if (!AgentClass) {
    const hint = didYouMean(name, Object.keys(exported));
    throw new EddError('NO_SUCH_EXPORT', `It exports no class named "${name}".`, { hint });
  }
  if (AgentClass.prototype instanceof AgentExecutor) {
    createExecutor = () => new AgentClass();
    return false;
  }
  const { isMemberAgentClass } = await import('../../agents/members/plugin.ts');
  if (isMemberAgentClass(AgentClass)) {
    const { MemberAgentConfig } = await import('../../agents/members/config.ts');
    createExecutor = () => new MemberExecutor(new AgentClass(new MemberAgentConfig(config)));
    return true;
  }
  throw new EddError('NOT_AN_AGENT', `${name} extends neither AgentExecutor nor BaseMemberAgent.`);
}

async function forget(session: string): Promise<void> {
  const executor = instances.get(session)?.executor;
  instances.delete(session);
  if (executor instanceof MemberExecutor) await executor.agent.cleanup();
}

async function createInstance(run: GuestRun, call: TurnCall): Promise<Instance> {
  const binding = { run, call, unstored: 0 };
  const session = sessionContext(binding);
  try {
    const executor = createExecutor();
    await executor.init(session);
    return { executor, session, binding };
  } catch (error) {
    const { message, ...details } = toWire(error);
    throw new AgentInitFailed(`The agent could not start: ${message}`, details);
  }
}

async function execute(run: GuestRun, call: TurnCall): Promise<TurnReturn> {
  let instance = instances.get(call.session);
  // An instance whose last run never came to an end may still be at work on it.
  if (!instance || call.fresh || instance.binding.run.abandoned || instance.binding.run.phase !== 'ended') {
    forget(call.session).catch(() => {});
    instance = await createInstance(run, call);
    if (run.abandoned) return null;
    instances.set(call.session, instance);
  }
  const { executor, session, binding } = instance;
  Object.assign(binding, { run, call });
  run.phase = 'execute';
  const result: unknown = await executor.execute(requestContext(binding, session));
  if (result instanceof Complete || result instanceof InputRequired)
    return { kind: result.kind, value: JSON.parse(toJsonText(result.value)) };
  throw new InvalidExecutionResult(`execute returned ${result === null ? null : typeof result}.`, {
    hint: 'Return new Complete(value) or new InputRequired(value).',
  });
}

async function turn(call: TurnCall, link: Link): Promise<TurnReturn> {
  return claimTicket(call.ticket) ? startRun(call.session, link, (run) => execute(run, call)) : null;
}

const driver: Driver<GuestCall> = async (call, link) => {
  if (call.op === 'turn') return turn(call, link);
  return call.op === 'load' ? load(call) : void (await Promise.allSettled(call.sessions.map(forget)));
};

export default driver;
