import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { EddError } from '../../core/errors.ts';
import { portablePath } from '../../core/paths.ts';
import { shellQuote } from '../../core/text.ts';
import type { Skill } from '../skill.ts';
import type { SkillsState } from '../state.ts';
import { type Design, readDesign } from './design.ts';
import { renderDocument, renderEntry, renderHandler, starterFiles } from './render.ts';
import { type GeneratedFile, generatedFilesOf, readGenerated } from './stamp.ts';
import { nameFault } from './standard.ts';
import { type Files, filesUnder } from './write-files.ts';

interface GenerateOptions {
  /** Stands in for the design.json on disk. */
  design?: Design;
  /** Rewrite every generated file, even one that was edited by hand. */
  force?: boolean;
}

function designOf(skill: Skill): Design {
  if (existsSync(skill.designFile)) return readDesign(skill.designFile);
  throw new EddError('NO_DESIGN', `${skill.name} has no design.json, so there is nothing to generate.`, {
    file: skill.path,
    hint: 'Edit its files directly.',
  });
}

function refuseRenaming(skill: Skill, { name }: Design): void {
  if (name === skill.name || name.normalize('NFKC') === basename(skill.path).normalize('NFKC')) return;
  throw new EddError('NAME_MISMATCH', `The design is named "${name}", unlike its folder.`, {
    file: skill.designFile,
    hint: `To rename the skill, first rename its folder and that of its evalsets to "${name}".`,
  });
}

function handEdit(skill: Skill, edited: readonly GeneratedFile[]): EddError {
  const names = edited.map(({ file }) => portablePath(skill.path, file)).join(', ');
  return new EddError('HAND_EDIT', `Generating would lose what was written by hand in ${names}.`, {
    file: edited[0]?.file,
    hint: `Move it to design.json, logic.ts or outside SKILL.md's generated block, then run: edd generate ${shellQuote(skill.name)} --force`,
  });
}

/**
 * The files that must be written to bring a skill in step with its design, by absolute path.
 * One that is in step is left as it is, so neither a formatter nor a newer edd makes a promotion stale.
 */
export function planGeneration(
  skill: Skill,
  { design = designOf(skill), force }: GenerateOptions = {},
): Files {
  refuseRenaming(skill, design);
  const { entry, handler, document } = readGenerated(skill);
  const losesText = (current: GeneratedFile): boolean => {
    if (current.stamp) return current.stamp.isEdited();
    // A SKILL.md with no block keeps its prose, and only its description is replaced.
    return current === document
      ? ![design.description, ''].includes(skill.description)
      : Boolean(current.text);
  };
  const isInStep = (current: GeneratedFile): boolean =>
    current.stamp?.design === design.hash && !losesText(current) && skill.name === design.name;
  const changes = [
    { current: entry, text: renderEntry(design) },
    { current: handler, text: renderHandler(design) },
    { current: document, text: renderDocument(design, document.text, document.file) },
  ].filter(({ current, text }) => text !== current.text && (force || !isInStep(current)));

  const edited = changes.map(({ current }) => current).filter(losesText);
  if (edited.length > 0 && !force) throw handEdit(skill, edited);
  const starters = existsSync(skill.logicFile) ? {} : filesUnder(skill.path, starterFiles(design));
  return Object.fromEntries([
    ...changes.map(({ current, text }) => [current.file, text]),
    ...Object.entries(starters).filter(([file]) => !existsSync(file)),
  ]);
}

/** The skills of these names, or else all generated ones. A folder that has only its design.json counts by name. */
export function designedSkills(state: SkillsState, names: readonly string[]): Skill[] {
  const named = (name: string): Skill => {
    const placed = nameFault(name) ? undefined : state.resolve(name);
    return placed && existsSync(placed.designFile) ? placed : state.get(name);
  };
  const skills =
    names.length > 0 ? names.map(named) : state.list().filter((skill) => generatedFilesOf(skill).length > 0);
  if (skills.length > 0) return skills;
  throw new EddError('NO_DESIGN', 'No skill here was generated from a design.json.', {
    hint: 'Name one, or start with: edd new',
  });
}
