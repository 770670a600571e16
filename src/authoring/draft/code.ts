import * as z from 'zod';
import { EddError } from '../../core/errors.ts';
import { portablePath } from '../../core/paths.ts';
import type { PlannedCase } from '../../evals/plan.ts';
import type { CaseResult } from '../../evals/results.ts';
import { excerpt } from '../../reports/text.ts';
import { setDescription } from '../../skills/design/description.ts';
import { LAYOUT } from '../../skills/layout.ts';
import { ask, type Writer } from '../ask.ts';
import { Description } from '../description.ts';
import type { Brief } from './design.ts';
import type { Stage } from './stage.ts';

const MAX_SOURCE_CHARACTERS = 200_000;
const MAX_CASES_SHOWN = 30;
const MAX_TEXT_SHOWN = 2000;

const WRITABLE = /^(scripts(\/\w[\w-]*)+\.ts|assets(\/\w[\w-]*)+\.(md|txt))$/;
const GENERATED: string[] = [LAYOUT.entry, LAYOUT.handler];

const File = z.strictObject({
  path: z
    .string()
    .refine(
      (path) => path.length < 200 && WRITABLE.test(path) && !GENERATED.includes(path.toLowerCase()),
      'must be scripts/<name>.ts, other than index.ts and handler.ts, or assets/<name>.md or .txt',
    ),
  content: z.string(),
});
const Code = z.strictObject({ files: z.array(File).max(20) });
const FirstCode = Code.refine(
  ({ files }) => files.some(({ path }) => path === LAYOUT.logic),
  `${LAYOUT.logic} is missing`,
);
const Repair = Code.extend({ description: Description.nullish() });

/** What the model may read of the draft: its design, code and prompts, never its evalsets. */
export function sourcesOf(stage: Stage): { path: string; content: string }[] {
  const sources = stage
    .files()
    .filter((path) => WRITABLE.test(path) || path === LAYOUT.design)
    .map((path) => ({ path, content: stage.read(path) as string }));
  if (sources.reduce((sum, { content }) => sum + content.length, 0) <= MAX_SOURCE_CHARACTERS) return sources;
  throw new EddError('SKILL_TOO_LARGE', "The skill's code and prompts are over 200,000 characters.", {
    file: stage.home,
    hint: 'Make this change by hand.',
  });
}

function examplesOf(shown: readonly PlannedCase[]): object[] {
  return shown
    .flatMap(({ testCase }) => (testCase.type === 'direct' ? testCase : []))
    .slice(-MAX_CASES_SHOWN)
    .map(({ input, state, checks }) => ({
      input,
      state,
      checks: checks.filter(({ type }) => type !== 'custom'),
    }));
}

function save(stage: Stage, { files }: z.output<typeof Code>): void {
  stage.write(Object.fromEntries(files.map(({ path, content }) => [path, content])));
}

export async function writeCode(
  writer: Writer,
  brief: Brief,
  stage: Stage,
  shown: readonly PlannedCase[],
): Promise<void> {
  const data = { ...brief, files: sourcesOf(stage), examples: examplesOf(shown) };
  save(stage, await ask(writer, 'code', data, brief.isNew ? FirstCode : Code));
}

interface Feedback {
  /** Counts from 1. It keeps two repairs of the same failures apart in the cache. */
  attempt: number;
  shown: readonly PlannedCase[];
  /** Of the shown cases only. */
  failures: readonly CaseResult[];
  heldFailures: number;
}

/** Has the model mend the draft's code or, when queries were misrouted, its description. */
export async function repairCode(
  writer: Writer,
  brief: Brief,
  stage: Stage,
  feedback: Feedback,
): Promise<void> {
  // The draft's folder differs from run to run, and would keep a rerun from the cache.
  const tidy = (text: string | undefined): string | undefined =>
    text &&
    excerpt(
      text.replaceAll(`${stage.path}/`, '').replaceAll(`${portablePath(process.cwd(), stage.path)}/`, ''),
      MAX_TEXT_SHOWN,
    );
  const failures = feedback.failures.slice(0, MAX_CASES_SHOWN).map(({ input, should_trigger, checks }) => ({
    input: tidy(input),
    should_trigger,
    checks: checks
      .filter(({ passed }) => !passed)
      .map(({ detail, expected, actual }) => ({
        detail: tidy(detail),
        expected: tidy(expected),
        actual: tidy(actual),
      })),
  }));
  const { attempt, heldFailures, shown } = feedback;
  const repair = { attempt, heldFailures, failures };
  const reply = await ask(
    writer,
    'code',
    { ...brief, files: sourcesOf(stage), examples: examplesOf(shown), repair },
    Repair,
  );
  save(stage, reply);
  if (reply.description) setDescription(stage.skill(), reply.description);
}
