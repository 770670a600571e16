import { parseJson } from '../../core/documents.ts';
import { EddError } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import { requireLazily } from '../../core/package.ts';
import type { Skill } from '../skill.ts';
import { withDescription } from '../static-metadata.ts';
import { toDesign } from './design.ts';
import { planGeneration } from './generate.ts';
import { withFields } from './set-fields.ts';
import { generatedFilesOf } from './stamp.ts';
import { requireDescription } from './standard.ts';
import { type Files, writeFiles } from './write-files.ts';

function redesigned(skill: Skill, description: string): Files {
  const { applyEdits, modify }: typeof import('jsonc-parser') = requireLazily('jsonc-parser');
  const file = skill.designFile;
  const before = readText(file);
  const text = applyEdits(before, modify(before, ['description'], description, {}));
  return { [file]: text, ...planGeneration(skill, { design: toDesign(parseJson(text, file)) }) };
}

/** The files that give a skill another description and keep all else, by absolute path. */
export function planDescription(skill: Skill, text: string): Files {
  const description = requireDescription(text);
  if (generatedFilesOf(skill).length > 0) return redesigned(skill, description);
  const file = skill.documentFile;
  const document = file ? { [file]: withFields(readText(file), { description }, file) } : {};
  if (skill.kind === 'instruction') return document;
  // A model is shown a function skill's SKILL_METADATA, so changing its SKILL.md alone would change nothing.
  const entry = withDescription(readText(skill.entryFile), description);
  if (entry) return { ...document, [skill.entryFile]: entry };
  throw new EddError('DESCRIPTION_IN_CODE', `The description of ${skill.name} is computed by its own code.`, {
    file: skill.entryFile,
    hint: 'Change it in SKILL_METADATA.',
  });
}

/** Sets the description in design.json and regenerates, or else in SKILL.md and SKILL_METADATA. Returns the files written. */
export function setDescription(skill: Skill, description: string): string[] {
  const files = planDescription(skill, description);
  writeFiles(files);
  return Object.keys(files);
}
