// A contract case of the Python edd-agent-tools: a script's exit code and output for fixed arguments.

import { isAbsolute, join, normalize } from 'node:path';
import * as z from 'zod';
import { isFile } from '../../core/files.ts';
import { isInside, realPath } from '../../core/paths.ts';
import { invalidAt, validate } from '../../core/validate.ts';
import type { Check, ScriptCase } from '../case.ts';
import { listOf, Text } from '../fields.ts';
import { cannotRun, type Source, uncheckable } from '../source.ts';
import { openObject } from '../spelling.ts';
import type { Row } from './rows.ts';

const Phrases = z.lazy(() =>
  z.preprocess(listOf, z.array(z.string().min(1, 'is empty, so it cannot fail'))).default([]),
);

const Contract = z.lazy(() =>
  openObject({
    script_name: Text,
    cli_args: z.array(z.union([z.string(), z.number().transform(String)])).default([]),
    expected_exit_code: z.int().default(0),
    expected_stdout_contains: Phrases,
    expected_stdout_not_contains: Phrases,
  }),
);

export function contractCase({ at, fields }: Row, source: Source): ScriptCase {
  const form = validate(Contract, source.document, { path: at, value: fields });
  const checks: Check[] = [{ type: 'exit_code', code: form.expected_exit_code }];
  if (form.expected_stdout_contains.length > 0)
    checks.push({ type: 'contains', values: form.expected_stdout_contains });
  if (form.expected_stdout_not_contains.length > 0)
    checks.push({ type: 'not_contains', values: form.expected_stdout_not_contains });
  const testCase: ScriptCase = {
    type: 'script',
    id: '',
    script: form.script_name,
    args: form.cli_args,
    checks,
  };
  for (const key of form.claims) testCase.unrunnable = uncheckable(source, at, key);

  const here = [...at, 'script_name'];
  const folder = source.skill?.path;
  const script = [form.script_name, `scripts/${form.script_name}`].find(
    (path) => folder && isFile(join(folder, path)),
  );
  const leaves = isAbsolute(form.script_name) || normalize(form.script_name).startsWith('..');
  if (leaves || (folder && script && !isInside(realPath(folder), realPath(join(folder, script))))) {
    throw invalidAt(source.document, here, `"${form.script_name}" leads outside the skill.`);
  }
  if (script) testCase.script = script;
  else if (folder) {
    testCase.unrunnable = cannotRun(source, here, {
      code: 'SCRIPT_MISSING',
      message: `The skill has no script "${form.script_name}".`,
    });
  }
  return testCase;
}
