// What a coding client needs in its own folder to use a skill.
import { basename, dirname, join } from 'node:path';
import type { Listing } from '../agents/catalogue.ts';
import { readText } from '../core/files.ts';
import { isRecord, type Json, type JsonObject } from '../core/json.ts';
import { packagePath } from '../core/package.ts';
import { portablePath } from '../core/paths.ts';
import { renderTemplate } from '../core/templates.ts';
import { walkFiles } from '../core/walk.ts';
import { LAYOUT } from '../skills/layout.ts';
import type { CopyFiles } from './mount-copy.ts';

const LAUNCHER = 'scripts/edd-run.mjs';
const PLACEHOLDERS: Record<string, Json> = { number: 1, integer: 1, boolean: true, array: [], null: null };

/** A value of the right shape, with only what is required. */
function exampleOf(schema: unknown): Json {
  const { type, enum: choices, properties, required = [] } = (isRecord(schema) ? schema : {}) as JsonObject;
  if (Array.isArray(choices)) return choices[0] ?? null;
  if (type !== 'object') return PLACEHOLDERS[String(type)] ?? '...';
  const fields = (properties ?? {}) as JsonObject;
  return Object.fromEntries((required as string[]).map((name) => [name, exampleOf(fields[name])]));
}

/**
 * The files of a skill's copy, from its snapshot. A client cannot call a TypeScript function, so a function
 * skill also gets a launcher, which has edd run it in its project, and a SKILL.md that says how to use that.
 */
export function copyFiles(
  { skill, name, description, parameters }: Listing,
  snapshot: string,
  copy: string,
): CopyFiles {
  const document = skill.documentFile && basename(skill.documentFile);
  const files: CopyFiles = new Map(
    walkFiles(snapshot).map((path) => [
      path === document ? LAYOUT.document : path,
      { from: join(snapshot, path) },
    ]),
  );
  if (!parameters) return files;

  const here = dirname(join(copy, LAUNCHER));
  const launcher = renderTemplate('mount/launcher.mjs', {
    name,
    project: portablePath(here, skill.project.root),
    edd: portablePath(here, packagePath()),
  });
  const text = renderTemplate('mount/SKILL.md', {
    name,
    description,
    document: document && readText(join(snapshot, document)).trimEnd(),
    launcher: LAUNCHER,
    example: exampleOf(parameters),
    schema: JSON.stringify(parameters, null, 2),
  });
  return files.set(LAYOUT.document, { text }).set(LAUNCHER, { text: launcher });
}
