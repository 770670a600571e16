// Trigger lists, evals.json and contract sets are all rows in lists, under many names for the same things.
import type { KeyPath } from '../../core/documents.ts';
import { isRecord } from '../../core/json.ts';
import { snakeCase, snakeKeys } from '../spelling.ts';

export type Fields = Record<string, unknown>;

export interface Row {
  at: KeyPath;
  /** A string stands for `{query}`. */
  fields: Fields;
  /** The label of the list that it is in, such as `should_not_trigger`. */
  listed?: boolean;
}

export const ID_KEYS = ['id', 'eval_id', 'case_id', 'eval_case_id', 'name', 'eval_name'];
export const ASKING_KEYS = [
  'query',
  'prompt',
  'question',
  'user_input',
  'user_prompt',
  'user_query',
  'user_message',
  'input',
  'intent',
  'utterance',
  'request',
  'task',
  'message',
  'text',
];
export const LABEL_KEYS = [
  'should_trigger',
  'should_activate',
  'should_fire',
  'should_invoke',
  'expected_trigger',
  'expect_trigger',
  'trigger',
  'should_not_trigger',
];
/** These hold a label only when their value is a word for one. */
export const LOOSE_LABEL_KEYS = ['expected', 'expect', 'label', 'type', 'kind', 'category'];
export const TARGET_KEYS = ['expected_skill', 'expect_skill', 'expected_skills'];
export const OWNER_KEYS = ['skill', 'skill_name'];
export const JUDGED_KEYS = [
  'assertions',
  'expectations',
  'expected_behavior',
  'expected_behaviors',
  'expected_behaviour',
  'rubric',
  'rubrics',
  'expected_output',
  'ground_truth',
];

const FIRE = '(trigger|activate|fire|invoke|load|match)';
const POSITIVE = new RegExp(`^((should|must)_?${FIRE}|positive|trigger$|activate$|true$|yes$|1$)`);
const NEGATIVE = new RegExp(
  `^(((should|must|do)_?n[o']?t|no[tn]?|anti)_?${FIRE}|negative|near_miss|skip$|false$|no$|0$)`,
);

/** What a word such as "trigger", "skip" or "should_not_trigger_prompts" says. */
export function labelIn(word: unknown): boolean | undefined {
  if (typeof word === 'boolean') return word;
  if (typeof word === 'object' || word === undefined) return undefined;
  const name = snakeCase(String(word).trim());
  if (!/^[\w']{1,32}$/.test(name)) return undefined;
  return NEGATIVE.test(name) ? false : POSITIVE.test(name) || undefined;
}

export function firstKey(fields: Fields, keys: readonly string[]): string | undefined {
  return keys.find((key) => fields[key] !== undefined && fields[key] !== null);
}

export function asksSomething(fields: Fields): boolean {
  return 'script_name' in fields || ASKING_KEYS.some((key) => typeof fields[key] === 'string');
}

function rowsOf(list: unknown[], at: KeyPath, listed?: boolean): Row[] {
  return list.map((item, index) => ({
    at: [...at, index],
    fields: isRecord(item) ? snakeKeys(item) : { query: item },
    listed,
  }));
}

function rowsIn(value: unknown, at: KeyPath): Row[] {
  if (Array.isArray(value)) return rowsOf(value, at);
  if (!isRecord(value)) return [];
  const rows = Object.entries(value).flatMap(([key, inner]) => {
    if (!Array.isArray(inner)) return at.length < 2 ? rowsIn(inner, [...at, key]) : [];
    const [name, listed] = [snakeCase(key), labelIn(key)];
    if (JUDGED_KEYS.includes(name) || name.endsWith('_assertions')) return [];
    const holdsCases =
      listed !== undefined ||
      /^(evals|cases|queries)$/.test(name) ||
      inner.some((item) => asksSomething(snakeKeys(item)));
    return holdsCases ? rowsOf(inner, [...at, key], listed) : [];
  });
  const fields = snakeKeys(value);
  const isLoneCase = rows.length === 0 && at.length === 0 && asksSomething(fields);
  return isLoneCase ? [{ at, fields }] : rows;
}

const found = new WeakMap<object, Row[]>();

/** Every row of every list of cases in a file, down to lists in a section of it. Each dialect asks, so they are kept. */
export function findRows(value: object): Row[] {
  if (!found.has(value)) found.set(value, rowsIn(value, []));
  return found.get(value) as Row[];
}
