// Other tools keep a list named `cases` too. This tells theirs from edd's.
import { isRecord } from '../../core/json.ts';
import { EvalsetHead } from '../form.ts';
import { slipFor } from '../spelling.ts';
import { hasTriggerWord } from './labels.ts';
import { JUDGED_KEYS, TARGET_KEYS } from './rows.ts';

const OWN_MARKS = ['turns', 'mock', 'todo', 'labelled_by'];
const FOREIGN_KEYS = new Set([
  ...JUDGED_KEYS,
  ...TARGET_KEYS,
  'user_input',
  'question',
  'script_name',
  'skill',
  'name',
  'reason',
  'rationale',
  'why',
  'category',
  'split',
  'notes',
  'tags',
]);

function hasOwnMark(item: unknown): boolean {
  if (!isRecord(item)) return false;
  const expects = 'expect' in item && !('query' in item && hasTriggerWord(item));
  return (
    expects ||
    item.review === true ||
    (!('assertions' in item || 'expectations' in item) &&
      (isRecord(item.input) || OWN_MARKS.some((key) => key in item)))
  );
}

/** A list of `cases` is edd's, and so is read strictly, unless something in the file is another tool's. */
export function isPlainlyOwn(value: Record<string, unknown> | unknown[]): boolean {
  if (Array.isArray(value)) return value.some(hasOwnMark);
  if (!Array.isArray(value.cases)) return false;
  if (value.cases.some(hasOwnMark)) return true;
  const head = Object.keys(EvalsetHead.shape);
  const isForeign = (item: unknown): boolean =>
    isRecord(item) &&
    (Object.keys(item).some((key) => FOREIGN_KEYS.has(key)) ||
      ('prompt' in item && 'should_trigger' in item) ||
      (!('should_trigger' in item) && hasTriggerWord(item)));
  const hasOwnHead =
    Object.keys(value).every((key) => head.includes(key) || slipFor(key, head)) &&
    typeof value.version !== 'string';
  return hasOwnHead && !value.cases.some(isForeign);
}
