import { resolve } from 'node:path';
import { type Document, readJson } from '../../core/documents.ts';
import { EddError } from '../../core/errors.ts';
import { isRecord } from '../../core/json.ts';
import type { ParameterInput } from '../../skills/design/form.ts';
import { PLACEHOLDER_DESCRIPTION, requireDescription, requireName } from '../../skills/design/standard.ts';
import { functionScaffold, instructionScaffold, type Scaffold } from './skill-files.ts';

export const SKILL_TYPES = ['tool', 'agent', 'instructions'] as const;

/** What `edd new` is asked for. */
export interface ScaffoldRequest {
  /** By default, the name in the design. */
  name?: string;
  type?: (typeof SKILL_TYPES)[number];
  description?: string;
  /** Each is `name:type`, or for an optional one `name?:type`, `name:type?` or `name:type=default`. */
  params?: readonly string[];
  sideEffects?: boolean;
  /** A design.json to start from. The other settings win over it. */
  designFile?: string;
}

const PARAM = /^([^:=?]+)(\?)?(?::([^=?]+)(\?)?)?(?:=(.*))?$/s;
const AGENT_PARAMS = ['task:str'];

function parseParam(text: string): ParameterInput {
  const [, name, optionalName, type = 'str', optionalType, fallback] = PARAM.exec(text) ?? [];
  if (!name) {
    throw new EddError('INVALID_PARAM', `Cannot read the parameter "${text}".`, {
      hint: 'Write name:type, or for an optional one name?:type or name:type=default.',
    });
  }
  const required = !optionalName && !optionalType && fallback === undefined;
  return { name: name.trim(), type: type.trim(), description: '', required, default: fallback };
}

function blankDesign({ name, type, params }: ScaffoldRequest): Document {
  const value = {
    name,
    description: PLACEHOLDER_DESCRIPTION,
    execution_type: 'tool',
    output_mode: type === 'agent' ? 'CONVERSATIONAL' : 'VALUE_ONLY',
    side_effects: true,
    parameters: (params ?? (type === 'agent' ? AGENT_PARAMS : [])).map(parseParam),
    constraints: [],
    dependencies: [],
  };
  return { file: '', value, lineOf: () => undefined };
}

function usage(message: string): EddError {
  return new EddError('USAGE', message, { hint: 'See: edd new --help' });
}

export function scaffoldFor(request: ScaffoldRequest): Scaffold {
  const { type, params, sideEffects, designFile } = request;
  const name = request.name === undefined ? undefined : requireName(request.name);
  const description = request.description === undefined ? undefined : requireDescription(request.description);
  if (!name && !designFile) throw usage('The new skill needs a name.');
  if (params && designFile) throw usage('With a design, parameters go in that file.');
  if (type === 'instructions') {
    if (!name || params || designFile || sideEffects !== undefined) {
      throw usage('An instruction skill has no code, so it takes no parameters, design or side effects.');
    }
    return instructionScaffold(name, description ?? PLACEHOLDER_DESCRIPTION);
  }
  const document = designFile ? readJson(resolve(designFile)) : blankDesign(request);
  const settings = Object.entries({ name, description, execution_type: type, side_effects: sideEffects });
  const given = Object.fromEntries(settings.filter(([, value]) => value !== undefined));
  const value = isRecord(document.value) ? { ...document.value, ...given } : document.value;
  return functionScaffold({ ...document, value });
}
