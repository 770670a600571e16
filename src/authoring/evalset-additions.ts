import { join } from 'node:path';
import { readJson } from '../core/documents.ts';
import { isFile } from '../core/files.ts';
import { isRecord } from '../core/json.ts';
import type { Project } from '../core/project.ts';
import { dialectOf } from '../evalsets/dialects/index.ts';
import type { CaseInput } from '../evalsets/form.ts';
import { withCases } from '../evalsets/write.ts';
import type { Files } from '../skills/design/write-files.ts';

function takesCases(file: string): boolean {
  if (!isFile(file)) return true;
  const { value } = readJson(file);
  return isRecord(value) && dialectOf(value)?.name === 'edd';
}

/** Where new cases go: `evalsets/<skill>/<stem>.evalset.json`, or beside it if that is in another tool's form. */
export function evalsetFor(project: Project, skill: string, stem: string): string {
  const file = join(project.root, 'evalsets', skill, `${stem}.evalset.json`);
  return takesCases(file) ? file : evalsetFor(project, skill, `more-${stem}`);
}

/** The evalset with `cases` added, as text to write together with other files. Empty if none is new. */
export function planAdditions(file: string, skill: string, cases: readonly CaseInput[]): Files {
  const { text, added } = withCases(file, skill, cases);
  return added.length > 0 ? { [file]: text } : {};
}
