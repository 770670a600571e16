import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import {
  type AgentChat,
  type AgentProposal,
  openAgentChat,
  saveProposal,
} from '../../../authoring/agent-chat.ts';
import { proposeAgent } from '../../../authoring/agent-proposal.ts';
import { EddError, toProblem } from '../../../core/errors.ts';
import type { Project } from '../../../core/project.ts';
import { openModels } from '../../../models/open.ts';
import { neutralize } from '../../../reports/text.ts';
import type { AgentDetail } from '../../../runtime/wire.ts';
import { readAddress } from '../../../server/address.ts';
import { connectToServer } from '../../../server/client.ts';
import { SkillsState } from '../../../skills/state.ts';
import { formatAgentState } from '../../agent-state.ts';
import {
  addJsonOption,
  addModelOptions,
  interruptSignal,
  type ModelFlags,
  modelOptions,
} from '../../options.ts';
import { colors, EXIT, note, noteProblems, print, printJson } from '../../output.ts';
import { printNextSteps, printWritten } from '../../written.ts';

interface Flags extends ModelFlags {
  from?: string;
  change?: string;
  yes?: boolean;
  json?: boolean;
}

type AgentState = Pick<AgentDetail, 'status' | 'reason'>;
type Turn = (chat: string | undefined, message: string) => Promise<AgentChat>;

async function describe({ file, toml, replaces, name, abilities }: AgentProposal): Promise<string> {
  const { createPatch } = await import('diff');
  const body = replaces === null ? toml : createPatch(file, replaces, toml).replace(/^.*?^(?=@@)/ms, '');
  const lines = abilities.map(({ text, acts }) => (acts ? colors.yellow : String)(`  - ${neutralize(text)}`));
  return `\n${colors.bold(file)}\n${neutralize(body)}\n${colors.bold(`What ${name} may do:`)}\n${lines.join('\n')}\n`;
}

async function show({ messages, proposal }: AgentChat): Promise<void> {
  const answer = messages.at(-1);
  if (answer) print(neutralize(answer.text));
  if (proposal) print(await describe(proposal));
}

/** Talks until the user accepts a proposal or leaves. */
async function refine(
  start: AgentChat | undefined,
  turn: Turn,
): Promise<{ chat?: AgentChat; accepted: boolean }> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: '> ' });
  terminal.on('SIGINT', () => process.emit('SIGINT') && terminal.close());
  let chat = start;
  const invite = (): void => {
    const choice = chat?.proposal ? '"yes" writes it. Or say what to change' : 'Say what the agent should do';
    print(colors.dim(`${choice}; an empty line leaves.`));
    process.stdout.write(terminal.getPrompt());
  };
  try {
    invite();
    for await (const line of terminal) {
      if (/^\s*(no?)?\s*$/i.test(line) && (chat?.proposal || !line.trim())) break;
      if (chat?.proposal && /^\s*y(es)?\s*$/i.test(line)) return { chat, accepted: true };
      try {
        chat = await turn(chat?.id, line);
        await show(chat);
      } catch (error) {
        noteProblems([toProblem(error)]);
      }
      invite();
    }
    return { chat, accepted: false };
  } finally {
    terminal.close();
  }
}

/** The file is written by now, so a server that does not answer must not read as a failure to write it. */
async function start(project: Project, name: string): Promise<AgentState | undefined> {
  if (!readAddress(project)) return undefined;
  try {
    const { status, reason } = await connectToServer(project)<AgentDetail>('POST', `/agents/${name}/restart`);
    return { status, reason };
  } catch (error) {
    return { status: 'failed', reason: toProblem(error) };
  }
}

async function deploy(
  state: SkillsState,
  id: string,
  proposal: AgentProposal,
  json?: boolean,
): Promise<void> {
  const { name, file, chat } = await saveProposal(state, id, proposal.revision);
  if (!json) printWritten([file]);
  const started = await start(state.project, name);
  if (started?.status === 'failed') process.exitCode = EXIT.incomplete;
  if (json) return printJson({ version: 1, ...chat, proposal, written: true, ...started });
  if (started) print(formatAgentState(name, started));
  printNextSteps([...(started ? [] : ['Start it: edd serve']), `Change it: edd agent new --change ${name}`]);
}

function leave(chat: AgentChat, { yes, json }: Flags): void {
  if (json) printJson({ version: 1, ...chat, written: false });
  const resume = `edd agent new --change ${chat.id}`;
  note(`Nothing was written. To go on: ${resume} --from "<more>"`);
  if (chat.proposal) note(`To write it: ${resume} --yes`);
  if (yes) process.exitCode = EXIT.incomplete;
}

async function newAgent(flags: Flags): Promise<void> {
  const { from, change, yes, json } = flags;
  const interactive = process.stdin.isTTY && process.stdout.isTTY && !yes && !json;
  if (from === undefined && change === undefined && !interactive)
    throw new EddError('USAGE', 'Describe the agent with --from "<description>".');
  const state = new SkillsState();
  const models = openModels(state.project, modelOptions(flags));
  const signal = interruptSignal();
  const turn: Turn = (chat, message) => proposeAgent({ state, models, message, chat, signal });

  let chat: AgentChat | undefined;
  if (from !== undefined) chat = await turn(change, from);
  else if (change !== undefined) chat = await openAgentChat(state.project, change);
  if (chat && !json) await show(chat);
  let accepted = Boolean(yes);
  if (interactive) ({ chat, accepted } = await refine(chat, turn));
  if (accepted && chat?.proposal) return deploy(state, chat.id, chat.proposal, json);
  if (chat) leave(chat, flags);
  signal.throwIfAborted();
}

export function define(agent: Command): void {
  const command = agent
    .command('new')
    .description('Have a model write an agent from a description, or change one')
    .option('--from <description>', 'what the agent should do, or what to change')
    .option('--change <agent|draft>', 'go on with the chat of this agent or draft')
    .option('--yes', 'write the proposal to agents/ without asking');
  addJsonOption(addModelOptions(command)).action(newAgent);
}
