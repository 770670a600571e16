// The assertions of evals.json: a check where the meaning is plain, and otherwise a statement for the judge.
import { isRecord } from '../../core/json.ts';
import type { Check } from '../case.ts';
import { listOf, regexFault } from '../fields.ts';
import { snakeCase, snakeKeys } from '../spelling.ts';
import { firstKey } from './rows.ts';

const SENTENCE_KEYS = ['text', 'description', 'assertion', 'check', 'criterion', 'statement', 'name'];
const OPERAND_KEYS = ['value', 'values', 'phrase', 'phrases', 'pattern', 'substring'];
const REMARK_KEYS = ['id', 'name', 'type', 'kind', 'category', 'weight', 'severity'];

const TYPE =
  /^(?:(?:output|response|must)_)?(not_|does_not_)?(i?contains?(?:_(?:all|phrase|text|string))?|includes?|regex(?:_match)?|match(?:es)?|contains_pattern)$/;
/** Python reads these in a way that JavaScript does not. */
const PYTHON_ONLY = /\\[AZz]/;

function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function regexCheck(written: string, negated: boolean, ignoreCase: boolean): Check | undefined {
  const [, inline = '', body = ''] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(written) ?? [];
  const flags = [...new Set(inline + (ignoreCase ? 'i' : ''))].join('');
  if (PYTHON_ONLY.test(body) || regexFault(body, flags)) return undefined;
  return { type: 'regex', pattern: negated ? `(?<![^])(?![^]*?(?:${body}))` : body, flags };
}

/** Checks of the reply. An assertion with any key beyond its type and operand, such as a file, is not plain. */
export function plainChecks(assertion: unknown): Check[] | undefined {
  const { case_sensitive, ...fields } = snakeKeys(assertion);
  const [, negation, type] = TYPE.exec(typeof fields.type === 'string' ? snakeCase(fields.type) : '') ?? [];
  const operandKey = firstKey(fields, OPERAND_KEYS);
  if (!type || !operandKey) return undefined;
  const isKnown = (key: string): boolean =>
    key === operandKey || fields[key] === null || SENTENCE_KEYS.includes(key) || REMARK_KEYS.includes(key);
  const values = listOf(fields[operandKey]);
  if (!Object.keys(fields).every(isKnown) || values.length === 0) return undefined;
  if (!values.every((value): value is string => typeof value === 'string' && value !== '')) return undefined;

  const isRegex = /regex|match|pattern/.test(type);
  // Under "contains", a "pattern" with a regex's signs in it could be meant either way.
  if (!isRegex && operandKey === 'pattern' && values.some((value) => escapeRegex(value) !== value))
    return undefined;
  const ignoreCase = case_sensitive === false || type.startsWith('icontain');
  if (!isRegex && !ignoreCase) return [{ type: negation ? 'not_contains' : 'contains', values }];
  const checks = values.map((value) =>
    regexCheck(isRegex ? value : escapeRegex(value), Boolean(negation), ignoreCase),
  );
  return checks.every((check) => check !== undefined) ? checks : undefined;
}

/** An assertion's sentence, followed by whatever else it specifies. */
export function statementOf(assertion: unknown): string {
  if (!isRecord(assertion))
    return typeof assertion === 'string' ? assertion.trim() : JSON.stringify(assertion);
  const fields = snakeKeys(assertion);
  const sentenceKey = SENTENCE_KEYS.find((key) => typeof fields[key] === 'string' && fields[key]);
  const rest = Object.entries(fields).filter(
    ([key, value]) => key !== sentenceKey && key !== 'id' && value !== null,
  );
  const sentence = sentenceKey ? (fields[sentenceKey] as string) : '';
  // A type such as "not_contains" may be all that negates its sentence.
  const addsMeaning = ([key, value]: [string, unknown]): boolean =>
    !REMARK_KEYS.includes(key) || (key === 'type' && /not|absen|neg|exclu|forbid/i.test(String(value)));
  return rest.some(addsMeaning) ? `${sentence} ${JSON.stringify(Object.fromEntries(rest))}`.trim() : sentence;
}
