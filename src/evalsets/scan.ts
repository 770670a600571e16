// Tells the evalsets in a folder from the fixtures, configs and results that lie among them.
import { basename, join } from 'node:path';
import { type Document, parseDocument } from '../core/documents.ts';
import { EddError } from '../core/errors.ts';
import { isFile, readText } from '../core/files.ts';
import { isRecord } from '../core/json.ts';
import { walkFiles } from '../core/walk.ts';
import { dialectOf } from './dialects/index.ts';

const DATA_FILE = /\.(jsonl?|ndjson|ya?ml)$/i;
/** Meant as an evalset, with an extension that was mistyped, or that an editor added. */
const MISNAMED = /\.evalset(\.(?!(jsonl?|ndjson|ya?ml|md|py|[jt]s|bak)$)\w+|\.json\.txt)?$/i;
const OTHER_FOLDER =
  /^(\..*|files|(__)?(fixtures?|snapshots?|mocks?)(__)?|testdata|outputs|results|eval_history|iteration-\d+|(.*[-_])?workspace)$/i;
const OTHER_FILE = /((^|[._-])config|\.schema|^eval_metadata)\.\w+$/i;
const LIKELY_NAME = /trigger|eval|queries|\.test\./i;
const EVALSET_NAME = /(\.evalset|^evals|^trigger[-_](evals?|tests|queries|cases))\.\w+$/i;
/** Keys that only an evalset has, and keys that other test data has too. */
const SURE_KEYS = 'should_?(not_?)?trigger\\w*|eval_?cases|eval_?set_?id|expected_(skill|tool_use)|evals';
const LIKELY_KEYS = 'skill(_name)?|expect|assertions|expectations|expected_behaviors?|reference';
const SURE_KEY = new RegExp(`^(${SURE_KEYS})$`, 'i');
const EVALSET_TEXT = new RegExp(`(?<![\\w-])(${SURE_KEYS}|${LIKELY_KEYS})["'”]?\\s*:`, 'i');
const RESULT_KEYS = ['summary', 'run_summary', 'eval_case_results', 'trigger_rate', 'passed', 'pass'];

export function holdsOtherFiles(folder: string): boolean {
  // A skill among another's tests is a mock, and keeps its own evalsets.
  return OTHER_FOLDER.test(basename(folder)) || isFile(join(folder, 'SKILL.md'));
}

/** The files under `folder` that could be evalsets. */
export function candidatesIn(folder: string, skipsFolder = holdsOtherFiles): string[] {
  const skip = (path: string, isFolder: boolean): boolean => {
    if (isFolder) return skipsFolder(join(folder, path));
    const name = basename(path);
    return name.startsWith('.') || !(DATA_FILE.test(name) || MISNAMED.test(name)) || OTHER_FILE.test(name);
  };
  return walkFiles(folder, skip).map((path) => join(folder, path));
}

function isResult(value: unknown): boolean {
  const first = Array.isArray(value) ? value[0] : value;
  if (!isRecord(first)) return false;
  return RESULT_KEYS.some((key) => key in first && typeof first[key] !== 'string') || isResult(first.results);
}

/** At the top of the file, or in a row of one of its lists. */
function hasSureKey(value: unknown): boolean {
  const rows = isRecord(value) ? Object.values(value).filter(Array.isArray).flat() : [];
  return [value, ...rows]
    .flat()
    .some((item) => isRecord(item) && Object.keys(item).some((key) => SURE_KEY.test(key)));
}

/** Parses a file if it is meant as an evalset, and throws if it is meant as one but cannot be parsed. */
export function parseIfEvalset(file: string): Document | undefined {
  if (MISNAMED.test(file)) {
    throw new EddError('UNKNOWN_EXTENSION', 'This is named as an evalset, but edd would not read it.', {
      file,
      hint: 'End its name with .json, .jsonl or .yaml.',
    });
  }
  const named = EVALSET_NAME.test(basename(file));
  let text = '';
  try {
    text = readText(file);
    const document = parseDocument(text, file);
    if (named) return document;
    if (isResult(document.value)) return undefined;
    const isMeant =
      dialectOf(document.value) && (EVALSET_TEXT.test(text) || LIKELY_NAME.test(basename(file)));
    return isMeant || hasSureKey(document.value) ? document : undefined;
  } catch (error) {
    if (named || LIKELY_NAME.test(basename(file)) || EVALSET_TEXT.test(text)) throw error;
    return undefined;
  }
}
