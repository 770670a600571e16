import { isEddError } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import type { Skill } from '../skill.ts';
import { staticMetadata } from '../static-metadata.ts';
import { readDesign } from './design.ts';
import { generatedFilesOf } from './stamp.ts';

/** The skills that one names as its dependencies, and the file that names them. It runs no code. */
export function declaredDependencies(skill: Skill): { names: string[]; file: string } {
  const none = { names: [], file: skill.entryFile };
  if (skill.kind === 'instruction') return none;
  try {
    if (generatedFilesOf(skill).length > 0) {
      return { names: readDesign(skill.designFile).dependencies, file: skill.designFile };
    }
    const source = readText(skill.entryFile);
    const declared = source.includes('dependencies') && staticMetadata(source).dependencies;
    return Array.isArray(declared)
      ? { ...none, names: declared.filter((name) => typeof name === 'string') }
      : none;
  } catch (error) {
    // A file that cannot be read is reported by the checks of that file.
    if (isEddError(error)) return none;
    throw error;
  }
}
