import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { EddError, isEddError, toProblem } from '../../../core/errors.ts';
import { loadProject } from '../../../core/project.ts';
import { redact } from '../../../core/secrets.ts';
import { truncate } from '../../../core/text.ts';
import type { TimelineStep } from '../../../core/timeline.ts';
import { asText, stepsOf } from '../../../runtime/events.ts';
import type { AgentAnswer, OpenAgent } from '../../../runtime/open-agent.ts';
import type { SessionEvent } from '../../../runtime/wire.ts';
import { addJsonOption, interruptSignal } from '../../options.ts';
import { colors, EXIT, formatProblem, note, noteProblems, print, printJson } from '../../output.ts';

interface Flags {
  model?: string;
  topic?: string;
  json?: boolean;
}

/** A model's reply must not drive the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

function noteStep(step: TimelineStep): void {
  if (step.type === 'log') note(printable(step.text));
  if (step.type !== 'tool_result') return;
  const line = `${step.name} ${JSON.stringify(step.args)} ${step.ok ? '->' : 'failed:'} ${step.result}`;
  note(colors.dim(truncate(printable(redact(line)).replace(/\s+/g, ' '), 200)));
}

function printAnswer({ text, sources }: AgentAnswer): void {
  print(printable([text, ...sources.map(({ title, url }, at) => `[${at + 1}] ${title} ${url}`)].join('\n')));
}

/** Each line of standard input is a message. */
async function* typedMessages(signal: AbortSignal): AsyncGenerator<string> {
  const { stdin: input, stderr } = process;
  const lines = createInterface({ input, output: input.isTTY ? stderr : undefined, signal });
  lines.on('SIGINT', () => process.emit('SIGINT'));
  if (input.isTTY) note(colors.dim('Type a message. Ctrl-D ends the conversation.'));
  lines.prompt();
  for await (const line of lines) {
    if (line.trim()) yield line;
    if (input.isTTY && input.readable) lines.prompt();
  }
}

/** A failed turn is shown, and the conversation goes on. */
async function talk(
  agent: OpenAgent,
  name: string,
  message: string | undefined,
  { topic, json }: Flags,
): Promise<void> {
  const signal = interruptSignal();
  let timeline: TimelineStep[] = [];
  const options = {
    signal,
    onEvent(event: SessionEvent): void {
      const steps = stepsOf(event);
      timeline.push(...steps);
      if (event.type === 'output.message' && !json)
        print(printable(asText((event.data as { value: string }).value)));
      else steps.forEach(noteStep);
    },
  };
  const conversation = agent.converse(options);
  const turns: object[] = [];
  let status = 'success';
  for await (const text of message === undefined ? typedMessages(signal) : [message]) {
    timeline = [];
    try {
      const answer = await (topic
        ? agent.converse(options).send({ topic, payload: text }, { triggered: true })
        : conversation.send(text));
      const { value, inputRequired, sources, usage } = answer;
      turns.push({ message: text, reply: value, input_required: inputRequired, sources, usage, timeline });
      if (!json) printAnswer(answer);
    } catch (error) {
      signal.throwIfAborted();
      if (!isEddError(error)) throw error;
      note(formatProblem(toProblem(error)));
      turns.push({ message: text, error: toProblem(error), timeline });
      status = 'failed';
      process.exitCode = error.incomplete ? EXIT.incomplete : EXIT.failed;
    }
  }
  signal.throwIfAborted();
  if (json) printJson({ version: 1, agent: name, status, turns });
}

async function action(name: string, message: string | undefined, flags: Flags): Promise<void> {
  if (message?.trim() === '' && !flags.topic)
    throw new EddError('USAGE', 'The message is empty.', { hint: 'Leave it out to have a conversation.' });
  const [{ getAgentDefinition, withModel }, { openLiveParts }, { openAgent }] = await Promise.all([
    import('../../../agents/definition.ts'),
    import('../../../runtime/live-parts.ts'),
    import('../../../runtime/open-agent.ts'),
  ]);
  const project = loadProject();
  const definition = withModel(getAgentDefinition(project, name), flags.model);
  const { model } = definition.config;
  const parts = await openLiveParts(definition, project, { model, onNotice: note });
  let agent: OpenAgent | undefined;
  try {
    agent = await openAgent(definition, parts);
    const warning = { severity: 'warning', code: 'SETTING_UNHONOURED', file: definition.file } as const;
    noteProblems(agent.warnings.map((text) => ({ ...warning, message: text })));
    await talk(agent, definition.name, message, flags);
  } finally {
    await agent?.close();
    await parts.close();
  }
}

export function define(agent: Command): void {
  addJsonOption(agent.command('run').description('Talk to an agent, with its real tools and no server'))
    .argument('<name>', "the agent's name, or its file")
    .argument('[message]', 'one message (default: each line of standard input)')
    .option('--topic <topic>', 'handle each message as a payload that a broker sent on this topic')
    .option('--model <id>', "in place of the agent's own model")
    .action(action);
}
