// A design's files as text. Nothing here touches the user's disk.
import { EddError } from '../../core/errors.ts';
import { renderTemplate } from '../../core/templates.ts';
import { LAYOUT } from '../layout.ts';
import type { Design } from './design.ts';
import { codeSpan, markdownText, referenceEntry } from './markdown.ts';
import { withFields } from './set-fields.ts';
import { hasBrokenBlock, stampCode, withBlock } from './stamp.ts';
import type { Files } from './write-files.ts';
import { propertySource } from './zod-source.ts';

const PROMPT_FILE = 'assets/prompt.md';

function traitsOf({ executionType, outputMode }: Design): Record<string, boolean> {
  return {
    isAgent: executionType === 'agent',
    isStructured: outputMode === 'STRUCTURED_JSON',
    isConversational: outputMode === 'CONVERSATIONAL',
  };
}

export function renderEntry(design: Design): string {
  return stampCode(renderTemplate('skill/index.ts', design), design.hash);
}

export function renderHandler(design: Design): string {
  const code = renderTemplate('skill/handler.ts', {
    ...traitsOf(design),
    input: design.parameters.map((parameter) => propertySource(parameter, 'optional')),
    output: design.response.map((parameter) => propertySource(parameter, 'nullish')),
  });
  return stampCode(code, design.hash);
}

/** SKILL.md, with the name, description and generated block of `current` replaced and the rest kept. */
export function renderDocument(design: Design, current?: string, file: string = LAYOUT.document): string {
  const { name, description } = design;
  if (current && hasBrokenBlock(current)) {
    throw new EddError('BROKEN_BLOCK', 'The generated block has lost one of its two markers.', {
      file,
      hint: 'Delete what is left of the block, and generate again.',
    });
  }
  const block = renderTemplate('skill/reference.md', {
    ...traitsOf(design),
    summary: markdownText(design.summary ?? ''),
    steps: design.steps.map(markdownText),
    parameters: design.parameters.map(referenceEntry),
    response: design.response.map(referenceEntry),
    constraints: design.constraints.map(markdownText),
    dependencies: design.dependencies.map(codeSpan),
  });
  const document = withFields(current ?? `# ${name}\n`, { name, description }, file);
  return withBlock(document, block, design.hash, description);
}

/** The files that become the user's own, by their path in the skill. */
export function starterFiles(design: Design): Files {
  const unwritten = `${design.name} is not written yet. Fill in processMessage in ${LAYOUT.logic}.`;
  return {
    [LAYOUT.logic]: renderTemplate('skill/logic.ts', { ...traitsOf(design), unwritten }),
    ...(design.executionType === 'agent' && { [PROMPT_FILE]: renderTemplate('skill/prompt.md') }),
  };
}
