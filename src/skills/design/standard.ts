import { EddError } from '../../core/errors.ts';

/** Limits of the Agent Skills standard, in code points. */
const MAX_LENGTHS = { name: 64, description: 1024, compatibility: 500 } as const;

/** Why a field's text is too long for the standard, if it is. */
export function lengthFault(field: keyof typeof MAX_LENGTHS, text: string): string | undefined {
  const { length } = [...text];
  return length > MAX_LENGTHS[field]
    ? `has ${length} characters, over the limit of ${MAX_LENGTHS[field]}`
    : undefined;
}

/** Why the Agent Skills standard refuses this name, if it does. */
export function nameFault(written: string): string | undefined {
  const name = written.normalize('NFKC');
  if (!/^[\p{L}\p{N}-]+$/u.test(name)) return 'may hold only letters, digits and hyphens';
  if (name !== name.toLowerCase()) return 'must be in lower case';
  if (/^-|--|-$/.test(name)) return 'may have hyphens only singly, between words';
  return lengthFault('name', name);
}

/** The valid name nearest to `written`. */
export function suggestName(written: string): string {
  const words = written
    .normalize('NFKC')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ['my', 'skill'];
  return [...words.join('-')].slice(0, MAX_LENGTHS.name).join('').replace(/-$/, '');
}

/** What a scaffold says until its author describes it. */
export const PLACEHOLDER_DESCRIPTION = 'TODO: say what this skill does and when to use it.';

export function isPlaceholder(text: string): boolean {
  return /^TODO(:|$)/.test(text);
}

export function requireName(name: string): string {
  const fault = nameFault(name);
  if (!fault) return name;
  throw new EddError('INVALID_NAME', `The name "${name}" ${fault}.`, { hint: `Try "${suggestName(name)}".` });
}

/** Why the standard refuses this description, if it does. */
export function descriptionFault(description: string): string | undefined {
  return /^[\s\p{Control}]*$/u.test(description) ? 'is empty' : lengthFault('description', description);
}

export function requireDescription(text: string): string {
  const description = text.trim();
  const fault = descriptionFault(description);
  if (fault) throw new EddError('INVALID_DESCRIPTION', `The description ${fault}.`);
  return description;
}
