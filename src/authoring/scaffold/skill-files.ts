// A new skill's files as text, by their path in the skill. Nothing here touches the user's disk.
import type { Document } from '../../core/documents.ts';
import { prettyJson } from '../../core/json.ts';
import { renderTemplate } from '../../core/templates.ts';
import { toDesign } from '../../skills/design/design.ts';
import { renderDocument, renderEntry, renderHandler, starterFiles } from '../../skills/design/render.ts';
import { withFields } from '../../skills/design/set-fields.ts';
import { requireDescription, requireName } from '../../skills/design/standard.ts';
import type { Files } from '../../skills/design/write-files.ts';
import { LAYOUT } from '../../skills/layout.ts';
import { placeholderCases, type ScaffoldCases } from './evalset-files.ts';

/** All that a new skill consists of. Replace `files[LAYOUT.logic]` or `cases` to make one that is not red. */
export interface Scaffold {
  name: string;
  /** By their path in the skill. */
  files: Files;
  cases: ScaffoldCases;
}

/** `document` holds the content of a design.json. */
export function functionScaffold(document: Document): Scaffold {
  const design = toDesign(document);
  return {
    name: design.name,
    files: {
      [LAYOUT.design]: prettyJson({ version: 1, ...(document.value as object) }),
      [LAYOUT.document]: renderDocument(design),
      [LAYOUT.entry]: renderEntry(design),
      [LAYOUT.handler]: renderHandler(design),
      ...starterFiles(design),
    },
    cases: placeholderCases(design),
  };
}

export function instructionScaffold(name: string, description: string): Scaffold {
  const fields = { name: requireName(name), description: requireDescription(description) };
  const body = renderTemplate('skill/instructions.md', fields);
  return {
    name,
    files: { [LAYOUT.document]: withFields(body, fields, LAYOUT.document) },
    cases: placeholderCases(),
  };
}
