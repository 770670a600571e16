import { type Command, InvalidArgumentError } from 'commander';
import type { ModelOptions } from '../models/model.ts';
import { EXIT, note } from './output.ts';

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (!Number.isFinite(value) || value <= 0) throw new InvalidArgumentError('Expected a number above 0.');
  return value;
}

/** A parser of whole numbers from `min` to `max`. */
export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (!(value >= min && value <= max)) throw new InvalidArgumentError(`Expected a whole number ${range}.`);
    return value;
  };
}

/** The parser of an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function addJsonOption(command: Command): Command {
  return command.option('--json', 'print one JSON document on stdout, and all else on stderr');
}

/** What `addModelOptions` parses. */
export type ModelFlags = Pick<
  ModelOptions,
  'model' | 'cache' | 'cacheOnly' | 'cacheDir' | 'maxCost' | 'maxRequests' | 'concurrency' | 'rpm'
>;

/** The flags of every command that evaluates or authors with a model. */
export function addModelOptions(command: Command): Command {
  return command
    .optionsGroup('Model:')
    .option('--model <id>', 'a Gemini name, google-vertex:, anthropic:, openai:, or offline')
    .option('--concurrency <n>', 'requests in flight to start with', wholeNumber(1, 1000))
    .option('--rpm <n>', 'requests a minute, at most', positiveNumber)
    .option('--max-cost <usd>', 'stop at this cost (default: 5)', positiveNumber)
    .option('--max-requests <n>', 'stop at this many requests (default: 5000)', wholeNumber(1))
    .option('--no-cache', 'ask the model again, even for cached replies')
    .option('--cache-only', 'replay cached replies, with no key and no request')
    .option('--cache-dir <folder>', 'keep replies in this folder, with no expiry')
    .optionsGroup('Options:');
}

export function modelOptions(flags: ModelFlags): ModelOptions {
  const { model, cache, cacheOnly, cacheDir, maxCost, maxRequests, concurrency, rpm } = flags;
  return {
    purpose: 'eval',
    model,
    cache,
    cacheOnly,
    cacheDir,
    maxCost,
    maxRequests,
    concurrency,
    rpm,
    onNotice: note,
  };
}

/** Aborts on Ctrl-C or SIGTERM so that work can end in order; a second one exits at once. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => {
    if (controller.signal.aborted) process.exit(EXIT.interrupted);
    controller.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  return controller.signal;
}
