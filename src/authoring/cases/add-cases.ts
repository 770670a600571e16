import { listSkill } from '../../agents/catalogue.ts';
import { codeOf, EddError, type Problem, toProblem } from '../../core/errors.ts';
import { shellQuote } from '../../core/text.ts';
import type { Usage } from '../../core/usage.ts';
import { type Evaluator, type EvaluatorOptions, withEvaluator } from '../../evals/evaluator.ts';
import { planEval, refuseErrors } from '../../evals/plan.ts';
import type { CaseKind } from '../../evalsets/case.ts';
import type { CaseInput } from '../../evalsets/form.ts';
import { generatedProblems } from '../../skills/design/drift.ts';
import { isPlaceholder } from '../../skills/design/standard.ts';
import { writeFiles } from '../../skills/design/write-files.ts';
import { LibraryDocumentationReader } from '../../skills/documentation.ts';
import { requireFunctionSkill, type Skill } from '../../skills/skill.ts';
import type { SkillsState } from '../../skills/state.ts';
import { evalsetFor, planAdditions } from '../evalset-additions.ts';
import { boundaryCases } from './boundary.ts';
import { languageName, type QueryRequest, writeQueries } from './queries.ts';

interface AddCasesOptions extends EvaluatorOptions, QueryRequest {
  /** `unit` is the boundary inputs alone, which need no model. */
  kind?: CaseKind;
  signal?: AbortSignal;
}

export interface AddedCases {
  /** By absolute path. */
  evalsets: { file: string; cases: CaseInput[] }[];
  /** An error here means that the queries are missing, for want of a key. */
  problems: Problem[];
  usage: Usage;
}

async function newQueries(
  skill: Skill,
  evaluator: Evaluator,
  options: AddCasesOptions,
): Promise<CaseInput[]> {
  const { state, models, runner } = evaluator;
  const listing = await listSkill(skill, runner);
  if (!listing.description || isPlaceholder(listing.description)) {
    throw new EddError('NO_DESCRIPTION', `${skill.name} has no description yet to write queries from.`, {
      file: skill.path,
      hint: 'Describe it first. --kind unit adds the boundary cases alone.',
    });
  }
  const writer = { models, signal: options.signal, system: new LibraryDocumentationReader().toPrompt() };
  return writeQueries(writer, listing, planEval(state), options);
}

function queriesMissing(skill: string, error: unknown): Problem {
  const problem = toProblem(error);
  return {
    ...problem,
    message: `The boundary inputs are done, but no trigger queries were written. ${problem.message}`,
    hint: `${problem.hint}\nFor the boundary inputs alone, run: edd cases ${shellQuote(skill)} --kind unit`,
  };
}

/** Adds boundary cases and model-labelled queries to a skill's evalsets. After a failure, it adds none. */
export async function addCases(
  state: SkillsState,
  name: string,
  options: AddCasesOptions = {},
): Promise<AddedCases> {
  const { kind, signal } = options;
  const skill = state.get(name);
  if (kind === 'unit') requireFunctionSkill(skill);
  options.languages?.forEach(languageName);
  const own = planEval(state, { targets: [skill.name] });
  refuseErrors([...skill.problems, ...generatedProblems(skill), ...own.unreadable]);
  const known = own.cases.flatMap(({ testCase }) => (testCase.type === 'direct' ? testCase : []));
  const wantsBoundary = kind !== 'trigger' && skill.kind === 'function';

  return withEvaluator(state, options, async (evaluator) => {
    const { cases: boundary, problems } = wantsBoundary
      ? await boundaryCases(skill, known, evaluator, signal)
      : { cases: [], problems: [] as Problem[] };
    const withoutQueries = (error: unknown): [] => {
      const offline = codeOf(error) === 'OFFLINE';
      if (!wantsBoundary || !(offline || codeOf(error) === 'NO_API_KEY')) throw error;
      problems.push({ ...queriesMissing(name, error), severity: offline ? 'warning' : 'error' });
      return [];
    };
    const trigger = kind === 'unit' ? [] : await newQueries(skill, evaluator, options).catch(withoutQueries);
    signal?.throwIfAborted();

    // Refusals get a file of their own: among the unit cases they would displace a scaffold's placeholder.
    const evalsets = Object.entries({ boundary, trigger })
      .filter(([, cases]) => cases.length > 0)
      .map(([stem, cases]) => ({ file: evalsetFor(state.project, skill.name, stem), cases }));
    writeFiles(
      Object.assign({}, ...evalsets.map(({ file, cases }) => planAdditions(file, skill.name, cases))),
    );
    return { evalsets, problems, usage: evaluator.models.usage() };
  });
}
