import type { SkillContext } from 'edd-agent-tools';
import * as z from 'zod';
import { type FileChange, parseDiff } from './diff.js';
import type { Params } from './handler.js';

const MAX_SUBJECT = 60;

const Message = z.object({
  type: z.enum(['feat', 'fix', 'docs', 'refactor', 'perf', 'test', 'build', 'ci', 'chore']),
  subject: z.string().min(1).max(MAX_SUBJECT),
  body: z.string(),
  breaking: z.string(),
});
type Message = z.infer<typeof Message>;

/** Names a single file if that fits, and otherwise counts the files and lists them in the body. */
function summary(type: Message['type'], lines: string[], many: (files: string) => string): Message {
  const [only = ''] = lines;
  if (lines.length === 1 && only.length <= MAX_SUBJECT)
    return { type, subject: only, body: '', breaking: '' };
  const subject = many(lines.length === 1 ? 'a file' : `${lines.length} files`);
  return { type, subject, body: lines.map((line) => `- ${line}`).join('\n'), breaking: '' };
}

/** A message for changes that need no judgement. */
function byRule(changes: FileChange[]): Message | undefined {
  if (changes.every(({ isEdited, from }) => !isEdited && from)) {
    const lines = changes.map(({ from, path }) => `rename ${from} to ${path}`);
    return summary('refactor', lines, (files) => `rename ${files}`);
  }
  if (changes.every(({ isEdited, from }) => !isEdited && !from)) {
    const lines = changes.map(
      ({ path, isExecutable }) => `make ${path} ${isExecutable ? '' : 'non-'}executable`,
    );
    return summary('chore', lines, (files) => `change the mode of ${files}`);
  }
  if (changes.every(({ isLockFile }) => isLockFile)) {
    const lines = changes.map(({ path }) => `update ${path}`);
    return summary('build', lines, (files) => `update locked dependencies in ${files}`);
  }
  return undefined;
}

function byModel(changes: FileChange[], why: string | undefined, context: SkillContext): Promise<Message> {
  const diff = changes.map(({ isLockFile, text }) => (isLockFile ? text.replace(/^@@.*/ms, '') : text));
  return context
    .request(context.skill.loadAsset('prompt.md'))
    .addText(JSON.stringify({ why, diff }))
    .execute(Message);
}

export async function processMessage({ diff, why, scope }: Params, context: SkillContext): Promise<string> {
  const changes = parseDiff(diff);
  const { type, subject, body, breaking } =
    (!why && byRule(changes)) || (await byModel(changes, why, context));
  const header = `${type}${scope ? `(${scope})` : ''}${breaking ? '!' : ''}: ${subject}`;
  return [header, body, breaking && `BREAKING CHANGE: ${breaking}`].filter(Boolean).join('\n\n');
}
