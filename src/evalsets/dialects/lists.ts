// The dialects that are lists of rows. One file may mix them, so each row is read by what it holds.
import { isRecord } from '../../core/json.ts';
import { invalidAt, validate } from '../../core/validate.ts';
import type { Case } from '../case.ts';
import { Id, Text } from '../fields.ts';
import { type Dialect, type Entry, type Source, warn } from '../source.ts';
import { isClaim, slipFor, snakeKeys } from '../spelling.ts';
import { contractCase } from './contract.ts';
import { FILE_KEYS, judgedCase } from './judged.ts';
import { hasTriggerWord, labelOf, looseLabelKey, ownerOf } from './labels.ts';
import {
  ASKING_KEYS,
  asksSomething,
  findRows,
  firstKey,
  ID_KEYS,
  JUDGED_KEYS,
  LABEL_KEYS,
  labelIn,
  OWNER_KEYS,
  type Row,
  TARGET_KEYS,
} from './rows.ts';

const KNOWN_KEYS = new Set([
  ...ID_KEYS,
  ...ASKING_KEYS,
  ...LABEL_KEYS,
  ...TARGET_KEYS,
  ...OWNER_KEYS,
  ...JUDGED_KEYS,
  ...FILE_KEYS,
]);
/** Losing one of these to a slip would change a verdict. */
const WEIGHTY_KEYS = [
  'query',
  'prompt',
  'should_trigger',
  'expected_skill',
  'assertions',
  'expectations',
  'expected_output',
  'expected_behavior',
  'ground_truth',
  'files',
];
/** In a trigger list, these only repeat the label or explain it. */
const ECHOES = ['expected_tools', 'expected', 'expect'];

function isJudged({ fields }: Row): boolean {
  const isLabelledQuery = 'query' in fields && firstKey(fields, LABEL_KEYS) !== undefined;
  return (
    !isLabelledQuery &&
    JUDGED_KEYS.some((key) => key in fields && (isClaim('expected', fields[key]) || !hasLabel(fields)))
  );
}

function hasLabel(fields: Row['fields']): boolean {
  return LABEL_KEYS.some((key) => key in fields) || TARGET_KEYS.some((key) => key in fields);
}

function readRow(row: Row, source: Source): Case {
  const { at, fields } = row;
  if ('script_name' in fields) return contractCase(row, source);
  const strangers = Object.keys(fields).filter((key) => !KNOWN_KEYS.has(key));
  for (const key of strangers) {
    const meant = slipFor(key, WEIGHTY_KEYS);
    if (meant)
      throw invalidAt(source.document, at, `unknown key "${key}". Did you mean "${meant}"?`, { key });
  }
  const asking = firstKey(fields, ASKING_KEYS) ?? 'query';
  const query = validate(Text, source.document, { path: [...at, asking], value: fields[asking] });
  const claims = strangers.filter((key) => isClaim(key, fields[key]));
  const label = labelOf(row, source);
  const looseKey = looseLabelKey(row);
  // "category": "negative" names a kind of task when the row also says what to expect of it.
  const isTask = isJudged(row) || (!label && claims.some((key) => key !== looseKey));
  if (isTask) return judgedCase(row, query, claims, label, source);

  const shouldTrigger = label?.shouldTrigger ?? labelIn(looseKey && fields[looseKey]);
  if (shouldTrigger === undefined) {
    if (asking !== 'query') return judgedCase(row, query, claims, label, source);
    throw invalidAt(source.document, at, 'the query has no label.', {
      hint: 'Add "should_trigger": true or false.',
    });
  }
  for (const key of [...claims, ...JUDGED_KEYS.filter((judged) => isClaim('expected', fields[judged]))]) {
    if (ECHOES.includes(key)) continue;
    warn(source, [...at, key], {
      code: 'NOT_CHECKED',
      message: `"${key}" is not checked: a trigger case tests only which skill is chosen.`,
    });
  }
  return { type: 'trigger', id: '', skill: label ? label.skill : ownerOf(row, source), query, shouldTrigger };
}

/** What a file says beside its lists must not be lost in silence either. */
function inspectHead(rows: readonly Row[], source: Source): void {
  const { value } = source.document;
  if (!isRecord(value) || rows[0]?.at.length === 0) return;
  const lists = Object.keys(snakeKeys(Object.fromEntries(rows.map(({ at }) => [at[0], true]))));
  for (const [key, inner] of Object.entries(snakeKeys(value))) {
    if (lists.includes(key) || (Array.isArray(inner) && inner.length === 0)) continue;
    const meant = slipFor(key, [
      'should_trigger',
      'should_not_trigger',
      'should_trigger_prompts',
      'should_not_trigger_prompts',
    ]);
    if (meant)
      throw invalidAt(
        source.document,
        [key],
        meant === key ? 'expected a list' : `unknown key. Did you mean "${meant}"?`,
      );
    if (isClaim(key, inner))
      warn(source, [key], {
        code: 'NOT_CHECKED',
        message: `"${key}" is not checked: it is outside the cases.`,
      });
  }
}

function read(source: Source): Entry[] {
  const rows = findRows(source.document.value as object);
  inspectHead(rows, source);
  return rows.map((row) => {
    const testCase = readRow(row, source);
    const idKey = firstKey(row.fields, ID_KEYS);
    if (idKey)
      testCase.id = String(
        validate(Id, source.document, { path: [...row.at, idKey], value: row.fields[idKey] }),
      );
    return { at: row.at, testCase };
  });
}

export const contract: Dialect = {
  name: 'contract',
  outline: '{"eval_cases": [{"script_name", "cli_args", "expected_exit_code", "expected_stdout_contains"}]}',
  matches: (value) => findRows(value).some(({ fields }) => 'script_name' in fields),
  read,
};

export const evals: Dialect = {
  name: 'evals',
  outline: '{"skill_name", "evals": [{"prompt", "expected_output", "assertions", "files"}]}',
  matches: (value) =>
    findRows(value).some((row) =>
      isJudged(row)
        ? asksSomething(row.fields) || row.at[0] === 'evals'
        : row.at[0] === 'evals' && 'prompt' in row.fields && !hasLabel(row.fields),
    ),
  read,
};

export const triggers: Dialect = {
  name: 'triggers',
  outline: '[{"query", "should_trigger"}] or {"should_trigger": [...], "should_not_trigger": [...]}',
  matches: (value) =>
    findRows(value).some(
      (row) =>
        row.listed !== undefined ||
        Object.keys(row.fields).some((key) => slipFor(key, ['should_trigger'])) ||
        (asksSomething(row.fields) && (hasLabel(row.fields) || hasTriggerWord(row.fields))),
    ),
  read,
};
