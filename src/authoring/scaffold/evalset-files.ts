import { type Json, prettyJson } from '../../core/json.ts';
import type { CaseKind } from '../../evalsets/case.ts';
import type { CaseInput } from '../../evalsets/form.ts';
import { configPathOf, defaultConfig } from '../../evalsets/write.ts';
import type { Design } from '../../skills/design/design.ts';
import type { Parameter } from '../../skills/design/parameter.ts';
import type { Files } from '../../skills/design/write-files.ts';

export type ScaffoldCases = Partial<Record<CaseKind, CaseInput[]>>;

const SAMPLES: Record<Parameter['type']['kind'], Json> = {
  string: 'TODO',
  any: 'TODO',
  integer: 0,
  number: 0,
  boolean: false,
  array: [],
  object: {},
};

function sampleOf({ example, choices, type }: Parameter): Json {
  return example ?? (type.kind === 'array' ? undefined : choices?.[0]) ?? SAMPLES[type.kind];
}

function queries(shouldTrigger: boolean, wanted: string): CaseInput[] {
  return [1, 2, 3].map((number) => ({
    id: `${shouldTrigger ? 'fires' : 'stays-out'}-${number}`,
    query: `TODO: ${wanted} (${number})`,
    should_trigger: shouldTrigger,
    todo: `Write ${wanted} as "query", then remove "todo".`,
  }));
}

/** As many cases as tier 1 asks for. Each fails until its `todo` is removed. */
export function placeholderCases(design?: Design): ScaffoldCases {
  const trigger = [
    ...queries(true, 'a request that needs this skill'),
    ...queries(false, 'a request that sounds alike but does not need this skill'),
  ];
  if (!design) return { trigger };
  const required = design.parameters.filter((parameter) => parameter.required);
  const first = {
    id: 'first',
    input: Object.fromEntries(required.map((parameter) => [parameter.name, sampleOf(parameter)])),
    expect: 'TODO',
    todo: 'Write a real "input" and the output to "expect", then remove "todo".',
  };
  return { unit: [first], trigger };
}

export function evalsetName(kind: CaseKind): string {
  return `${kind}.evalset.json`;
}

/** An evalset and its config, by their path in `evalsets/<skill>/`. */
export function evalsetFiles(skill: string, kind: CaseKind, cases: readonly CaseInput[]): Files {
  const file = evalsetName(kind);
  return {
    [file]: prettyJson({ version: 1, skill, cases }),
    [configPathOf(file)]: prettyJson(defaultConfig(kind)),
  };
}
