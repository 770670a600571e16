import type * as z from 'zod';
import { parseJson } from '../../core/documents.ts';
import { toProblem } from '../../core/errors.ts';
import { prettyJson } from '../../core/json.ts';
import type { Plan } from '../../evals/plan.ts';
import { type Design, toDesign } from '../../skills/design/design.ts';
import { DesignForm, type DesignInput } from '../../skills/design/form.ts';
import { planGeneration } from '../../skills/design/generate.ts';
import { writeFiles } from '../../skills/design/write-files.ts';
import { LAYOUT } from '../../skills/layout.ts';
import { ask, type Writer } from '../ask.ts';
import { Description } from '../description.ts';
import { neighboursOf } from '../neighbours.ts';
import type { Stage } from './stage.ts';

/** What the user asked for. `request` is a new skill's requirement, or the change to an existing one. */
export interface Brief {
  name: string;
  request: string;
  isNew: boolean;
}

// Anthropic may refuse a request for "reasoning_steps" or a "rationale" as an attempt to extract its model's
// thinking. So the first has another name for the model, and the second stays the user's.
const Written = DesignForm.omit({
  $schema: true,
  version: true,
  name: true,
  module_type: true,
  rationale: true,
  reasoning_steps: true,
}).extend({ description: Description, task_steps: DesignForm.shape.reasoning_steps });
type Written = z.output<typeof Written>;

function forModel({
  $schema,
  version,
  module_type,
  rationale,
  reasoning_steps,
  ...rest
}: DesignInput): object {
  return { ...rest, task_steps: reasoning_steps };
}

function designText(name: string, { task_steps, ...rest }: Written, current?: DesignInput): string {
  const { $schema, rationale } = current ?? {};
  return prettyJson({ $schema, version: 1, name, rationale, ...rest, reasoning_steps: task_steps });
}

/** Has the model write design.json, and generates the draft's files from it. */
export async function writeDesign(
  writer: Writer,
  brief: Brief,
  stage: Stage,
  project: Plan,
): Promise<Design> {
  const { name, request } = brief;
  const currentText = stage.read(LAYOUT.design);
  const current = currentText === undefined ? undefined : parseJson(currentText, LAYOUT.design);
  const form = current?.value as DesignInput | undefined;
  const textOf = (written: Written): string => designText(name, written, form);
  const designOf = (written: Written): Design => toDesign(parseJson(textOf(written), LAYOUT.design));
  const callable = project.skills.flatMap((skill) => (skill.kind === 'function' ? skill.name : []));

  function faultOf(written: Written): string | undefined {
    try {
      const unknown = designOf(written).dependencies.find((other) => !callable.includes(other));
      return unknown && `dependencies: there is no function skill named "${unknown}".`;
    } catch (error) {
      return toProblem(error).message;
    }
  }
  const Reply = Written.superRefine((written, context) => {
    const fault = faultOf(written);
    if (fault) context.addIssue(fault);
  });

  const neighbours = neighboursOf({ name, description: `${stage.skill().description} ${request}` }, project);
  const written = await ask(
    writer,
    'design',
    { ...brief, current: form && forModel(form), neighbours },
    Reply,
  );
  const design = designOf(written);
  if (!current || toDesign(current).hash !== design.hash) stage.write({ [LAYOUT.design]: textOf(written) });
  writeFiles(planGeneration(stage.skill()));
  return design;
}
