// Tells the evalsets in a folder from the fixtures, configs and results that lie among them.
import { basename, join } from 'node:path';
import { type Document, parseDocument } from '../core/documents.ts';
import { isFile, readText } from '../core/files.ts';
import { isRecord } from '../core/json.ts';
import { walkFiles } from '../core/walk.ts';
import { isConfigFile } from './config.ts';
import { dialectOf } from './dialects/index.ts';

const DATA_FILE = /\.(jsonl?|ndjson|ya?ml)$/i;
const OTHER_FOLDER =
  /^(\..*|files|(__)?(fixtures?|snapshots?|mocks?)(__)?|testdata|inputs?|outputs?|results?|runs|reports?|eval_history|iteration-\d+|(.*[-_])?workspace)$/i;
const EVALSET_NAME = /(\.evalset|^evals|^trigger[-_](evals?|tests|queries|cases))\.\w+$/i;
const EVALSET_TEXT =
  /(^|["'\s{])(should_?(not_?)?trigger\w*|eval_?cases|expected_(skill|tool_use)|expect|evals)["']?\s*:/im;
const RESULT_KEYS = [
  'summary',
  'run_summary',
  'eval_case_results',
  'trigger_rate',
  'passed',
  'pass',
  'history',
];

/** The files under `folder` that could be evalsets. A skill inside it, such as a mock, keeps its own. */
export function candidatesIn(folder: string): string[] {
  const skip = (path: string, isFolder: boolean): boolean => {
    const name = basename(path);
    if (isFolder) return OTHER_FOLDER.test(name) || isFile(join(folder, path, 'SKILL.md'));
    return name.startsWith('.') || !DATA_FILE.test(name) || isConfigFile(name);
  };
  return walkFiles(folder, skip).map((path) => join(folder, path));
}

function isResult(value: unknown): boolean {
  const first = Array.isArray(value) ? value[0] : value;
  if (!isRecord(first)) return false;
  return RESULT_KEYS.some((key) => key in first && typeof first[key] !== 'string') || isResult(first.results);
}

/** Parses a file if it is meant as an evalset, and throws if it is meant as one but cannot be parsed. */
export function parseIfEvalset(file: string): Document | undefined {
  const named = EVALSET_NAME.test(basename(file));
  let text = '';
  try {
    text = readText(file);
    const document = parseDocument(text, file);
    if (named) return document;
    if (isResult(document.value)) return undefined;
    const dialect = dialectOf(document.value);
    // Any test suite's data may have a list called "cases".
    const isKnown =
      dialect && (dialect.name !== 'edd' || (isRecord(document.value) && 'skill' in document.value));
    return isKnown || EVALSET_TEXT.test(text) ? document : undefined;
  } catch (error) {
    if (named || /\.test\.json$/i.test(file) || EVALSET_TEXT.test(text)) throw error;
    return undefined;
  }
}
