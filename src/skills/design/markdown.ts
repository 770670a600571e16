// Users' text in SKILL.md stays on one line, so it can start no heading, fence or marker of its own.
import type { Parameter } from './parameter.ts';
import { describeType } from './value-type.ts';

const MARKUP = /[\\`*[\]<~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#>+=|-]|(?<=^\d+)[.)]/gu;

export function markdownText(text: string): string {
  return text.replace(/\s+/g, ' ').trim().replace(MARKUP, '\\$&');
}

export function codeSpan(text: string): string {
  const line = text.replace(/[\n\r\u2028\u2029]/g, ' ');
  const longest = (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, gap] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return fence + gap + line + gap + fence;
}

/** A parameter as one entry of the reference. */
export function referenceEntry(parameter: Parameter): { name: string; facts: string; description: string } {
  const { type, required, choices, min, max, pattern } = parameter;
  const value = (json: unknown): string => codeSpan(JSON.stringify(json));
  const measure = type.kind === 'string' || type.kind === 'array' ? 'length ' : '';
  const facts = [
    describeType(type),
    required ? 'required' : 'optional',
    parameter.default !== undefined && `default ${value(parameter.default)}`,
    choices && `${type.kind === 'array' ? 'each ' : ''}one of ${choices.map(value).join(', ')}`,
    min !== undefined && `${measure}at least ${min}`,
    max !== undefined && `${measure}at most ${max}`,
    pattern && `matches ${codeSpan(pattern.source)}`,
  ];
  return {
    name: codeSpan(parameter.name),
    facts: facts.filter(Boolean).join('; '),
    description: markdownText(parameter.description),
  };
}
