import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { Tokenizer as Pretrained } from '@huggingface/tokenizers';
import { memoize } from '../core/collections.ts';
import { EddError, messageOf } from '../core/errors.ts';
import { isFile, isFolder, readText, writeAtomic } from '../core/files.ts';
import type { Tokenizer } from './tokenize.ts';

const FILE = 'tokenizer.json';
const HUB_ID = /^\w[\w.-]*(?:\/\w[\w.-]*)?$/;
const DOWNLOAD_TIMEOUT_MS = 120_000;
/** BERT gives each Han character a word of its own. The JavaScript port misses those beyond U+FFFF. */
const RARE_HAN = /[\u{20000}-\u{2A6DF}\u{2A700}-\u{2B81F}\u{2B920}-\u{2CEAF}\u{2F800}-\u{2FA1F}]/gu;

function cacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), '.cache'), 'edd', 'tokenizers');
}

function parse(json: string): Tokenizer {
  const definition = JSON.parse(json);
  const tokenizer = new Pretrained(definition, {});
  const splitsHan = definition.normalizer?.handle_chinese_chars;
  return (text) =>
    tokenizer.tokenize(splitsHan ? text.replace(RARE_HAN, ' $& ') : text, { add_special_tokens: false });
}

async function download(id: string): Promise<string> {
  const hub = process.env.HF_ENDPOINT || 'https://huggingface.co';
  const response = await fetch(`${hub}/${id}/resolve/main/${FILE}`, {
    signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`${new URL(hub).host} answered ${response.status}`);
  return response.text();
}

async function load(name: string): Promise<Tokenizer> {
  if (isFolder(name)) return parse(readText(join(name, FILE)));
  if (isAbsolute(name) || !HUB_ID.test(name)) throw new Error('there is no such folder');
  const cached = join(cacheFolder(), name.replace('/', '--'), FILE);
  if (isFile(cached)) return parse(readText(cached));
  const json = await download(name);
  // Parsed before it is kept, so that a proxy's login page is never cached.
  const tokenizer = parse(json);
  writeAtomic(cached, json);
  return tokenizer;
}

/** The tokenizer in a folder, or that of a Hugging Face id, which is downloaded once. */
export const pretrainedTokenizer: (name: string) => Promise<Tokenizer> = memoize((name) =>
  load(name).catch((cause: unknown) => {
    throw new EddError('TOKENIZER_UNAVAILABLE', `Cannot load the tokenizer "${name}": ${messageOf(cause)}`, {
      hint: `Give the id of a public Hugging Face model, or a folder that holds a ${FILE}.`,
      incomplete: true,
      cause,
    });
  }),
);
