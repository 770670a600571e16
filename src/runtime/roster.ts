// The agents of a server, and their files: finding, deploying, editing and deleting them.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { AGENTS_FOLDER, findAgentDefinitions } from '../agents/definition.ts';
import { EddError, fromProblem } from '../core/errors.ts';
import { readBytes, writeAtomic } from '../core/files.ts';
import { portablePath } from '../core/paths.ts';
import { loadProject, type Project } from '../core/project.ts';
import { didYouMean } from '../core/text.ts';
import { sleep } from '../models/abort.ts';
import { type AgentEdit, type AgentSource, editSource, parseSource, readSource } from './agent-file.ts';
import type { Backend } from './backend.ts';
import { chatFile, moveChat } from './chat-file.ts';
import { resolveConnector } from './connectors/connector.ts';
import { toFailure } from './events.ts';
import { HostedAgent } from './hosted-agent.ts';
import { oneAtATime } from './one-at-a-time.ts';
import { prepare } from './service.ts';
import type { AgentList } from './wire.ts';

/** Other servers look each second, and then give their runs five more. */
const DELETE_WAIT_POLLS = 40;
const DELETE_POLL_MS = 250;

export interface Roster {
  /** By key. */
  agents: Map<string, HostedAgent>;
  /** Throws `UNKNOWN_AGENT`. */
  get(name: string): HostedAgent;
  list(): Promise<AgentList>;
  /** Checks a definition, and only then writes its file and starts it. `replace` allows a redeploy. */
  deploy(toml: string, options?: { replace?: boolean }): Promise<HostedAgent>;
  /** Reads the agent's file again. It also starts a file that is new in agents/. */
  restart(name: string): Promise<HostedAgent>;
  edit(name: string, edit: AgentEdit): Promise<HostedAgent>;
  /** With its file, its chat and all its history. */
  remove(name: string): Promise<void>;
}

export async function openRoster(
  backend: Backend,
  project: Project,
  onState: (agent: HostedAgent) => void,
): Promise<Roster> {
  const { store, exchange, feed } = backend;
  const agents = new Map<string, HostedAgent>();
  const current = (): Project => loadProject(project.root, project.env.shell);
  const find = (name: string): HostedAgent | undefined =>
    [...agents.values()].find((agent) => agent.name.toLowerCase() === name.toLowerCase());

  function get(name: string): HostedAgent {
    const agent = find(name);
    if (agent) return agent;
    const names = [...agents.values()].map((known) => known.name);
    throw new EddError('UNKNOWN_AGENT', `There is no agent named "${name}".`, {
      hint: didYouMean(name, names),
    });
  }

  /** An agent keeps its history if it keeps its name, or else its file. */
  async function host(source: AgentSource, definedNames: string[]): Promise<HostedAgent> {
    const { name } = source.definition;
    const file = portablePath(project.root, source.definition.file);
    const rows = await store.agents();
    const renamed =
      !rows.some((row) => row.name === name) &&
      rows.find((row) => row.file === file && !definedNames.includes(row.name) && !agents.has(row.key));
    if (renamed) {
      await store.updateAgent(renamed.key, { name });
      moveChat(project, renamed.name, name);
    }
    const agent = new HostedAgent(backend, project, await store.addAgent(name, file), source, onState);
    agents.set(agent.key, agent);
    return agent;
  }

  function nameTaken(name: string, hint: string): EddError {
    return new EddError('AGENT_EXISTS', `There is already an agent named "${name}".`, { hint });
  }

  function onDisk(name: string): AgentSource | undefined {
    const found = findAgentDefinitions(project).definitions.find(
      (known) => known.name.toLowerCase() === name.toLowerCase(),
    );
    return found && readSource(found.file);
  }

  function freeFile(name: string): string {
    for (let copy = 1; ; copy++) {
      const file = join(project.root, AGENTS_FOLDER, `${name}${copy > 1 ? `-${copy}` : ''}.toml`);
      if (!existsSync(file)) return file;
    }
  }

  async function deploy(toml: string, { replace = false } = {}): Promise<HostedAgent> {
    const { name } = parseSource(toml, join(project.root, AGENTS_FOLDER, 'new.toml')).definition;
    const earlier = find(name)?.source ?? onDisk(name);
    if (earlier && !replace) throw nameTaken(name, 'Choose another name, or redeploy it with replace.');
    const source = parseSource(toml, earlier?.definition.file ?? freeFile(name));
    const prepared = await prepare(source, current());
    try {
      writeAtomic(source.definition.file, toml);
      const agent = find(name) ?? (await host(source, []));
      await agent.restart(prepared);
      return agent;
    } catch (error) {
      await prepared.close();
      throw error;
    }
  }

  async function restart(name: string): Promise<HostedAgent> {
    const unhosted = find(name) ? undefined : onDisk(name);
    const { file } = unhosted?.definition ?? get(name).source.definition;
    // The file may have been given another name by hand.
    const owner = [...agents.values()].find(({ source }) => source.definition.file === file);
    const written = readSource(file).definition.name;
    if ((find(written) ?? owner) !== owner) throw nameTaken(written, 'Give one of them another name.');
    const agent = owner ?? (await host(unhosted as AgentSource, []));
    const formerName = agent.name;
    await agent.restart();
    moveChat(project, formerName, agent.name);
    return agent;
  }

  async function edit(name: string, change: AgentEdit): Promise<HostedAgent> {
    const agent = get(name);
    const { file } = agent.source.definition;
    const edited = editSource(readBytes(file).toString(), file, change);
    const { name: newName } = edited.definition;
    const inHistory = (await store.agents()).some((row) => row.name === newName && row.key !== agent.key);
    if (
      inHistory ||
      (onDisk(newName)?.definition.file ?? file) !== file ||
      (find(newName) ?? agent) !== agent
    )
      throw nameTaken(newName, 'Choose another name.');
    writeAtomic(file, edited.toml);
    await store.updateAgent(agent.key, { name: newName });
    moveChat(project, agent.name, newName);
    // Other changes to the file wait for a restart.
    agent.source = editSource(agent.source.toml, file, { ...change, name: newName });
    return agent;
  }

  async function remove(name: string): Promise<void> {
    const agent = get(name);
    const { file, trigger } = agent.source.definition;
    await agent.stop(0);
    for (let poll = 0; exchange.shared && poll < DELETE_WAIT_POLLS; poll++) {
      await sleep(DELETE_POLL_MS);
      if (poll * DELETE_POLL_MS > 1500 && (await store.sessionsWith(agent.key, 'running', 1)).length === 0)
        break;
    }
    for (const { client_id } of trigger ? await store.subscriptions(agent.key) : []) {
      const { dropSession } = await import('./trigger/subscriber.ts');
      await (async () =>
        dropSession(resolveConnector(current(), trigger?.connector as string), client_id))().catch(
        backend.report,
      );
    }
    // The file goes last, so that a delete that is cut short can be asked for again.
    await store.removeAgent(agent.key);
    agents.delete(agent.key);
    rmSync(chatFile(project, agent.name), { force: true });
    rmSync(file, { force: true });
    feed.refresh();
  }

  const { definitions } = findAgentDefinitions(project);
  const names = definitions.map(({ name }) => name);
  for (const { file } of definitions) await host(readSource(file), names);

  // Each change checks names and files, and then alters them.
  const inTurn = oneAtATime();

  return {
    agents,
    get,
    async list() {
      const summaries = await Promise.all([...agents.values()].map((agent) => agent.summary()));
      const problems = findAgentDefinitions(project).problems.map((problem) =>
        toFailure(fromProblem(problem)),
      );
      return { agents: summaries.sort((a, b) => a.name.localeCompare(b.name)), problems };
    },
    deploy: (toml, options) => inTurn(() => deploy(toml, options)),
    restart: (name) => inTurn(() => restart(name)),
    edit: (name, change) => inTurn(() => edit(name, change)),
    remove: (name) => inTurn(() => remove(name)),
  };
}
