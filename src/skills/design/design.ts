import { type Document, readJson } from '../../core/documents.ts';
import { EddError } from '../../core/errors.ts';
import { hash } from '../../core/hash.ts';
import { isRecord, sortedKeys } from '../../core/json.ts';
import { invalidAt, validate } from '../../core/validate.ts';
import { DesignForm, type DesignInput } from './form.ts';
import { type Parameter, readParameter } from './parameter.ts';
import { descriptionFault, nameFault, suggestName } from './standard.ts';

/** A design.json that has been checked, with every type and default settled. */
export interface Design {
  name: string;
  description: string;
  summary?: string;
  executionType: 'tool' | 'agent';
  outputMode: NonNullable<DesignInput['output_mode']>;
  sideEffects: boolean;
  parameters: Parameter[];
  response: Parameter[];
  constraints: string[];
  steps: string[];
  dependencies: string[];
  /** Of what the file says, whatever its layout and the order of its keys. */
  hash: string;
}

const LATER_FORMS = [
  {
    name: 'workflow',
    keys: ['steps', 'nodes'],
    hint: 'Make one skill that names the others in "dependencies", and calls them with context.call.',
  },
  {
    name: 'functions',
    keys: ['functions'],
    hint: 'Make one skill of each function, with its "parameters" at the top of the file.',
  },
];

function refuseLaterForms(document: Document): void {
  const { value, file } = document;
  if (!isRecord(value)) return;
  for (const { name, keys, hint } of LATER_FORMS) {
    const key = value.module_type === name ? 'module_type' : keys.find((one) => one in value);
    if (!key) continue;
    const message = `This design is in the "${name}" form. edd reads only the flat form.`;
    throw new EddError('DESIGN_FORM', message, { file, line: document.lineOf([key]), hint });
  }
}

/** Hashes the file's own values, not what edd makes of them, so that a later edd gets the same hash. */
function hashMeaning(value: unknown): string {
  return hash(
    JSON.stringify(
      { ...(value as object), $schema: undefined, version: undefined, rationale: undefined },
      sortedKeys,
    ),
  );
}

function readParameters(
  form: DesignInput,
  key: 'parameters' | 'response_parameters',
  document: Document,
): Parameter[] {
  const names = new Set<string>();
  return (form[key] ?? []).map((parameter, index) => {
    const { name } = parameter;
    if (names.has(name)) throw invalidAt(document, [key, index, 'name'], `"${name}" is given twice.`);
    names.add(name);
    return readParameter(parameter, document, [key, index]);
  });
}

export function toDesign(document: Document): Design {
  refuseLaterForms(document);
  const form = validate(DesignForm, document);
  const { name } = form;
  const description = form.description.trim();
  const badName = nameFault(name);
  if (badName) {
    throw invalidAt(document, ['name'], `"${name}" ${badName}.`, { hint: `Try "${suggestName(name)}".` });
  }
  const badDescription = descriptionFault(description);
  if (badDescription) throw invalidAt(document, ['description'], `${badDescription}.`);
  const self = form.dependencies?.indexOf(name) ?? -1;
  if (self >= 0) throw invalidAt(document, ['dependencies', self], 'a skill cannot depend on itself.');

  const response = readParameters(form, 'response_parameters', document);
  return {
    name,
    description,
    summary: form.summary?.trim() || undefined,
    executionType: form.execution_type ?? 'tool',
    outputMode: form.output_mode ?? (response.length > 0 ? 'STRUCTURED_JSON' : 'VALUE_ONLY'),
    sideEffects: form.side_effects ?? true,
    parameters: readParameters(form, 'parameters', document),
    response,
    constraints: form.constraints ?? [],
    steps: form.reasoning_steps ?? [],
    dependencies: [...new Set(form.dependencies)],
    hash: hashMeaning(document.value),
  };
}

export function readDesign(file: string): Design {
  return toDesign(readJson(file));
}
