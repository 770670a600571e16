// An agent that is the user's own class: its threads, and which session's instance lives in which.
import type { AgentDefinition } from '../../agents/definition.ts';
import { requirePluginFile } from '../../agents/members/plugin.ts';
import { groupBy } from '../../core/collections.ts';
import { isEddError } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';
import { abortable, sleep } from '../../models/abort.ts';
import { userMessage } from '../../models/model.ts';
import { compile } from '../../skills/host/compile.ts';
import { AgentExecutorLoadFailed } from '../errors.ts';
import { asText } from '../events.ts';
import type { MemberTask } from '../guest/member-executor.ts';
import { recall, remember } from '../member-program.ts';
import type { ProgramParts } from '../program.ts';
import type { Program, Turn } from '../turn.ts';
import { guardedModule } from './loop-guards.ts';
import type { TurnReturn } from './protocol.ts';
import { pluginServices } from './services.ts';
import { openThread, type PluginThread } from './thread.ts';

/** Threads after the first open only while all others are blocked. */
const MAX_THREADS = 8;
const MAX_HOLD_MS = 5000;
const MAX_IDLE_SESSIONS = 1000;
const IDLE_MS = 5 * 60_000;
const SWEEP_MS = 10_000;
const CLEANUP_MS = 2000;

interface Resident {
  thread: PluginThread;
  /** The last run that the instance took. If the log ends with another, the instance is out of date. */
  runId: string;
  /** That run's. Once it aborts, the instance may know what the log does not. */
  signal: AbortSignal;
  /** Infinity during a turn. */
  idleSince: number;
}

export async function openPluginProgram(definition: AgentDefinition, parts: ProgramParts): Promise<Program> {
  const { config, limits } = definition;
  const plugin = config.plugin as NonNullable<typeof config.plugin>;
  const loadFailed = (error: unknown): never => {
    if (!isEddError(error)) throw error;
    const { message, hint, file = plugin.path, line } = error;
    throw new AgentExecutorLoadFailed(`The plugin of ${definition.name} cannot be loaded: ${message}`, {
      hint,
      file,
      line,
    });
  };
  const servicesOf = await pluginServices(definition, parts);
  const build = async (): Promise<string> => {
    requirePluginFile(plugin, definition.file);
    return guardedModule((await compile(plugin.path, parts.project)).module);
  };
  const module = await build().catch(loadFailed);
  // Runs that a loop has held up must still have time to finish.
  const holdMs = Math.min(MAX_HOLD_MS, limits.runTimeoutS * 500);
  /** Least recently used first. */
  const residents = new Map<string, Resident>();
  let threads = [openThread(parts.project, { module, config }, holdMs)];
  const isMember = await threads[0]?.loaded.catch(loadFailed);

  function freeThread(): PluginThread | undefined {
    threads = threads.filter(({ alive }) => alive);
    if (threads.length < MAX_THREADS && threads.every(({ blocked }) => blocked))
      threads.push(openThread(parts.project, { module, config }, holdMs));
    return threads.find(({ blocked }) => !blocked);
  }

  function evict(sessions: string[]): Promise<unknown> {
    const byThread = groupBy(sessions, (session) => residents.get(session)?.thread);
    for (const session of sessions) residents.delete(session);
    return Promise.all([...byThread].map(([thread, leaving]) => thread?.forget(leaving)));
  }

  function sweep(): void {
    let excess = residents.size - MAX_IDLE_SESSIONS * 0.9;
    const cutoff = performance.now() - IDLE_MS;
    const leaving = [...residents].filter(
      ([, { idleSince }]) => idleSince < Infinity && (excess-- > 0 || idleSince < cutoff),
    );
    void evict(leaving.map(([session]) => session)).then(() => {
      const used = new Set([...residents.values()].map(({ thread }) => thread));
      for (const thread of threads.slice(1)) if (!used.has(thread)) thread.kill();
    });
  }
  const sweeper = setInterval(sweep, SWEEP_MS).unref();

  async function attempt(turn: Turn, message: Json): Promise<TurnReturn> {
    const { log, runId, triggered, signal, record } = turn;
    const { session, head } = log;
    const known = residents.get(session);
    const fresh =
      !known ||
      known.runId !== head?.run_id ||
      known.signal.aborted ||
      !known.thread.alive ||
      known.thread.blocked;
    if (fresh && known) void evict([session]);
    const thread = fresh ? freeThread() : known.thread;
    if (!thread) return sleep(100, signal).then(() => null);
    const resident = { thread, runId, signal, idleSince: Infinity };
    residents.delete(session);
    residents.set(session, resident);
    try {
      await abortable(thread.loaded.catch(loadFailed), signal);
      return await thread.run(
        { session, turnId: turn.id, message, head: head?.seq ?? 0, fresh },
        { signal, services: servicesOf(turn), onLog: (text) => record({ type: 'log', text }) },
      );
    } finally {
      resident.idleSince = performance.now();
      if (triggered) void evict([session]);
      else if (residents.size > MAX_IDLE_SESSIONS) sweep();
    }
  }

  async function run(turn: Turn, message: Json): Promise<NonNullable<TurnReturn>> {
    return (await attempt(turn, message)) ?? run(turn, message);
  }

  async function runMember(turn: Turn): Promise<NonNullable<TurnReturn>> {
    const { task, history, state } = await recall(turn);
    const result = await run(turn, { task, history } satisfies MemberTask as unknown as Json);
    remember(turn, {
      messages: [userMessage(task), { role: 'assistant', text: asText(result.value), calls: [] }],
      state,
    });
    return result;
  }

  return {
    warnings: [],
    async execute(turn) {
      const { kind, value } = await (isMember ? runMember(turn) : run(turn, turn.message));
      return { type: kind === 'complete' ? 'turn.completed' : 'turn.input_required', data: { value } };
    },
    async close() {
      clearInterval(sweeper);
      // Code that is stuck cannot clean up.
      for (const thread of threads) if (thread.blocked) thread.kill();
      await abortable(evict([...residents.keys()]), AbortSignal.timeout(CLEANUP_MS)).catch(() => {});
      for (const thread of threads) thread.kill();
    },
  };
}
