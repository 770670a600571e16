import { invalidAt } from '../../core/validate.ts';
import { listOf } from '../fields.ts';
import type { Source } from '../source.ts';
import {
  type Fields,
  firstKey,
  LABEL_KEYS,
  LOOSE_LABEL_KEYS,
  labelIn,
  OWNER_KEYS,
  type Row,
  TARGET_KEYS,
} from './rows.ts';

export interface Label {
  shouldTrigger: boolean;
  /** When the row is about another skill than the file's. */
  skill?: string;
}

/** The label that a row states in so many words. */
function statedLabel({ at, fields, listed }: Row, { document }: Source): boolean | undefined {
  const key = firstKey(fields, LABEL_KEYS);
  if (!key) return listed;
  const label = labelIn(fields[key]);
  if (label === undefined) throw invalidAt(document, [...at, key], 'expected true or false');
  const shouldTrigger = key === 'should_not_trigger' ? !label : label;
  if (listed === !shouldTrigger)
    throw invalidAt(document, [...at, key], 'contradicts the list that it is in.');
  return shouldTrigger;
}

/** The key of a label such as `"expected": "skip"`. */
export function looseLabelKey({ fields }: Pick<Row, 'fields'>): string | undefined {
  return LOOSE_LABEL_KEYS.find((key) => labelIn(fields[key]) !== undefined);
}

/** "yes" or "positive" may be a task's answer, so it takes more than that to show that a file is about triggering. */
export function hasTriggerWord(fields: Fields): boolean {
  const key = looseLabelKey({ fields });
  return key !== undefined && ('query' in fields || /trigger|activat/i.test(String(fields[key])));
}

function skillsAt({ at, fields }: Row, key: string | undefined, source: Source): string[] {
  if (!key) return [];
  return listOf(fields[key]).flatMap((name) => {
    if (typeof name !== 'string') throw invalidAt(source.document, [...at, key], "expected a skill's name");
    return /^(none|null|)$/i.test(name.trim()) ? [] : (source.options.findSkill?.(name)?.name ?? name);
  });
}

/** The skill that a row says it belongs to. */
export function ownerOf(row: Row, source: Source): string | undefined {
  return skillsAt(row, firstKey(row.fields, OWNER_KEYS), source)[0];
}

/** Whether a row should select a skill, and which. Undefined if it says neither. */
export function labelOf(row: Row, source: Source): Label | undefined {
  const stated = statedLabel(row, source);
  const skill = ownerOf(row, source);
  const targetKey = TARGET_KEYS.find((key) => key in row.fields);
  if (!targetKey) return stated === undefined ? undefined : { shouldTrigger: stated, skill };

  const owner = skill ?? source.skill?.name;
  const targets = skillsAt(row, targetKey, source);
  const [target] = targets;
  if (!target) return { shouldTrigger: stated ?? false, skill };
  if (owner && targets.includes(owner)) return { shouldTrigger: stated ?? true, skill };
  // Beside a label, a target that is no skill is a mode or command of this one; after "false", it is the rightful taker.
  const { findSkill } = source.options;
  if (owner && (stated === false || (stated && findSkill && !findSkill(target))))
    return { shouldTrigger: stated, skill };
  if (targets.length > 1) {
    throw invalidAt(
      source.document,
      [...row.at, targetKey],
      'names several skills, and it is unclear whether one or all must be chosen.',
      {
        hint: 'Write a case for each skill that must be chosen.',
      },
    );
  }
  return { shouldTrigger: stated ?? true, skill: target };
}
