import { join } from 'node:path';
import type { Problem } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { type Plan, planEval, refuseErrors } from '../../evals/plan.ts';
import type { CaseKind } from '../../evalsets/case.ts';
import type { CaseInput } from '../../evalsets/form.ts';
import { saveCases } from '../../evalsets/write.ts';
import type { Design } from '../../skills/design/design.ts';
import type { SkillsState } from '../../skills/state.ts';
import type { Writer } from '../ask.ts';
import { writeQueries } from '../cases/queries.ts';
import { evalsetFor } from '../evalset-additions.ts';
import type { Addition } from './changes.ts';
import type { Brief } from './design.ts';
import { type Division, holdBack } from './hold-back.ts';
import type { Stage } from './stage.ts';
import { writeUnitCases } from './unit-cases.ts';

const QUERIES_FOR_A_CHANGE = 3;

interface DraftCases extends Division {
  additions: Addition[];
  problems: Problem[];
}

export function draftedFile(stage: Stage, kind: CaseKind): string {
  return join(stage.path, 'evals', `drafted-${kind}.evalset.json`);
}

/** Has the model write cases into the draft, and divides them and the user's own into shown and held back. */
export async function draftCases(
  writer: Writer,
  brief: Brief,
  { state, stage, design, project }: { state: SkillsState; stage: Stage; design: Design; project: Plan },
): Promise<DraftCases> {
  const { name } = brief;
  const plan = (): Plan => planEval(state, { targets: [stage.path] });
  const { cases: own, unreadable } = plan();
  refuseErrors(unreadable);
  const known = own.flatMap(({ testCase }) =>
    testCase.type === 'direct' && !testCase.unfinished ? testCase : [],
  );
  const among = { ...project, cases: [...project.cases.filter(({ skill }) => skill !== name), ...own] };

  function keep(kind: CaseKind, written: CaseInput[]): Addition {
    const cases = saveCases(draftedFile(stage, kind), name, written);
    return { kind, cases, file: evalsetFor(state.project, name, kind) };
  }
  const count = brief.isNew ? undefined : QUERIES_FOR_A_CHANGE;
  const additions = [
    keep('unit', await writeUnitCases(writer, brief, design, known)),
    keep('trigger', await writeQueries(writer, design, among, { count })),
  ];

  const { cases } = plan();
  const finished = cases.filter(({ testCase }) => !testCase.unfinished);
  const left = cases.length - finished.length;
  const message = `${plural(left, 'case')} marked "todo" or "review" did not run.`;
  const problems: Problem[] = left > 0 ? [{ severity: 'warning', code: 'UNFINISHED', message }] : [];
  return { ...holdBack(finished), additions, problems };
}
