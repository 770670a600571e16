import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Ignore } from 'ignore';
import { readJson } from '../../core/documents.ts';
import { fileError, readText } from '../../core/files.ts';
import { packagePath, requireLazily } from '../../core/package.ts';
import { realPath } from '../../core/paths.ts';
import { loadProject } from '../../core/project.ts';
import { renderTemplate } from '../../core/templates.ts';
import type { Files } from '../../skills/design/write-files.ts';
import { LAYOUT } from '../../skills/layout.ts';
import { SkillsState } from '../../skills/state.ts';
import { isTaken, placeOf, planScaffold, writeToProject } from './create.ts';
import type { ScaffoldCases } from './evalset-files.ts';
import { functionScaffold, type Scaffold } from './skill-files.ts';

export const STARTER_NAME = 'slugify';

function starterScaffold(): Scaffold {
  const scaffold = functionScaffold(readJson(packagePath('templates', 'starter', 'design.json')));
  return {
    ...scaffold,
    files: { ...scaffold.files, [LAYOUT.logic]: renderTemplate('starter/logic.ts') },
    cases: readJson(packagePath('templates', 'starter', 'cases.json')).value as ScaffoldCases,
  };
}

function ignoringEnv(root: string): Files {
  const file = join(root, '.gitignore');
  const text = existsSync(file) ? readText(file) : '';
  const rules: Ignore = requireLazily('ignore')();
  return rules.add(text).ignores('.env') ? {} : { [file]: `${text.replace(/[^\n]$/, '$&\n')}.env\n` };
}

/** Makes `folder` a project with one working skill. It adds only what is missing, so it may run twice. */
export async function initProject(folder: string): Promise<{ root: string; files: string[] }> {
  const root = realPath(resolve(folder));
  try {
    mkdirSync(root, { recursive: true });
  } catch (error) {
    throw fileError('write', root, error);
  }
  // The project is made here, even inside another.
  const state = new SkillsState({ ...loadProject(root), root });
  const files = await writeToProject(state, (current) => ({
    ...(!isTaken(placeOf(current, STARTER_NAME)) && planScaffold(current, starterScaffold())),
    ...ignoringEnv(root),
  }));
  return { root, files };
}
