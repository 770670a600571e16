import { EddError } from '../../core/errors.ts';
import { formatPlace } from '../../core/places.ts';
import { plural } from '../../core/text.ts';
import type { EvaluatorOptions } from '../../evals/evaluator.ts';
import { planEval, refuseErrors } from '../../evals/plan.ts';
import type { RunReport } from '../../evals/results.ts';
import { openModels } from '../../models/open.ts';
import { planGeneration } from '../../skills/design/generate.ts';
import { LibraryDocumentationReader } from '../../skills/documentation.ts';
import { sandboxChannel } from '../../skills/sandbox/channel.ts';
import type { Skill } from '../../skills/skill.ts';
import type { SkillsState } from '../../skills/state.ts';
import { placeOf, planScaffold } from '../scaffold/create.ts';
import { draftCases } from './cases.ts';
import { type Addition, applyChanges, type Change, changesOf } from './changes.ts';
import { repairCode, sourcesOf, writeCode } from './code.ts';
import { type Brief, writeDesign } from './design.ts';
import { atHome, journal } from './report.ts';
import { openStage, type Stage } from './stage.ts';
import { type TrialOptions, tryDraft } from './trial.ts';

const DEFAULT_REPAIRS = 3;
const MAX_REQUEST_CHARACTERS = 50_000;

export interface AuthorOptions extends Omit<EvaluatorOptions, 'host'>, TrialOptions {
  repairs?: number;
  /** Asked once the draft has passed. By default it is adopted. */
  confirm?(changes: readonly Change[]): Promise<boolean>;
}

export interface Authored {
  /** The last evaluation. Its usage is that of the whole flow. */
  report: RunReport;
  repairs: number;
  heldBack: number;
  /** Empty unless the draft passed. */
  changes: Change[];
  /** Absolute paths. */
  written: string[];
  /** The draft's folder, when it was not adopted. */
  draft?: string;
}

type Drafted = Pick<Authored, 'report' | 'repairs' | 'heldBack'> & { additions: Addition[] };

async function draft(
  state: SkillsState,
  brief: Brief,
  stage: Stage,
  options: AuthorOptions,
): Promise<Drafted> {
  const { repairs: limit = DEFAULT_REPAIRS, signal, onNotice } = options;
  const models = openModels(state.project, { ...options, purpose: 'eval' });
  const writer = { models, signal, system: new LibraryDocumentationReader().toPrompt() };
  const project = planEval(state);

  onNotice?.('Writing the design.');
  const design = await writeDesign(writer, brief, stage, project);
  onNotice?.('Writing the cases.');
  const { additions, problems, ...division } = await draftCases(writer, brief, {
    state,
    stage,
    design,
    project,
  });
  const { shown, held } = division;
  onNotice?.(
    `Writing the code, with ${held.length} of ${plural(held.length + shown.length, 'case')} held back.`,
  );
  await writeCode(writer, brief, stage, shown);

  for (let repairs = 0; ; repairs++) {
    const { report, ...feedback } = await tryDraft({ state, models }, stage, division, options);
    // A case with no verdict is not the code's fault, so it is no reason to change it.
    if (report.status !== 'failed' || repairs === limit) {
      const whole = { ...report, problems: [...report.problems, ...problems], usage: models.usage() };
      return { report: whole, repairs, heldBack: held.length, additions };
    }
    onNotice?.(`${plural(report.summary.failed, 'case')} failed. Repair ${repairs + 1} of ${limit}.`);
    await repairCode(writer, brief, stage, { ...feedback, shown, attempt: repairs + 1 });
  }
}

async function author(
  state: SkillsState,
  brief: Brief,
  options: AuthorOptions,
  existing?: Skill,
): Promise<Authored> {
  const { name, request } = brief;
  if (!request.trim() || request.length > MAX_REQUEST_CHARACTERS)
    throw new EddError('USAGE', '--from takes a text of 1 to 50,000 characters that says what is wanted.');
  // With no sandbox the code could not be tried, so nothing is paid for.
  await sandboxChannel(state.project);
  const stage = await openStage(state.project, name, existing?.path ?? placeOf(state, name), existing);
  try {
    if (existing) sourcesOf(stage);
    const { additions, ...result } = await draft(state, brief, stage, options);
    const passed = result.report.status === 'passed';
    const changes = passed ? changesOf(stage, name, additions) : [];
    const adopted = passed && ((await options.confirm?.(changes)) ?? true);
    options.signal?.throwIfAborted();
    const report = adopted ? atHome(result.report, state.project, stage, additions) : result.report;
    await journal(report, state.project);
    if (!adopted) return { ...result, changes, written: [], draft: stage.path };
    const written = await applyChanges(state, changes);
    stage.remove();
    return { ...result, report, changes, written };
  } catch (error) {
    if (stage.isEdited())
      options.onNotice?.(`Nothing was written. The draft is kept in ${formatPlace({ file: stage.path })}`);
    else stage.remove();
    throw error;
  }
}

/** Has a model write a function skill and its evalsets. They join the project only if they pass. */
export async function authorSkill(
  state: SkillsState,
  name: string,
  requirement: string,
  options: AuthorOptions = {},
): Promise<Authored> {
  planScaffold(state, { name, files: {}, cases: {} });
  return author(state, { name, request: requirement, isNew: true }, options);
}

/** Has a model change a generated skill. The user's own cases must still pass, and are never edited. */
export async function reviseSkill(
  state: SkillsState,
  name: string,
  change: string,
  options: AuthorOptions = {},
): Promise<Authored> {
  const skill = state.get(name);
  // Refuses a skill with no design, and generated text that was edited by hand.
  planGeneration(skill);
  refuseErrors([...skill.problems, ...planEval(state, { targets: [skill.name] }).unreadable]);
  return author(state, { name: skill.name, request: change, isNew: false }, options, skill);
}
