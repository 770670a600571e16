import { transform } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { awkwardText } from '../../../test/support/awkward-text.ts';
import { parseJson } from '../../core/documents.ts';
import { parseSkillDocument } from '../frontmatter.ts';
import { staticMetadata } from '../static-metadata.ts';
import { toDesign } from './design.ts';
import { renderDocument, renderEntry, renderHandler } from './render.ts';
import { withFields } from './set-fields.ts';

const RUNS = { seed: 1, numRuns: 60 };

function designWith(text: string) {
  const pattern = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const form = {
    name: 'a',
    description: text,
    summary: text,
    execution_type: 'agent',
    parameters: [
      { name: 'p', type: 'str', description: text, default: text, choices: [text] },
      { name: 'q-r', type: 'str', pattern },
      { name: 's', type: 'dict', default: { [text]: text } },
    ],
    constraints: [text],
    reasoning_steps: [text],
    dependencies: [`+${text}`],
  };
  return toDesign(parseJson(JSON.stringify(form), 'design.json'));
}

async function inputOf(handler: string) {
  const { code } = await transform(handler, { loader: 'ts', format: 'cjs' });
  const module = { exports: {} };
  new Function('module', 'require', code)(module, () => z);
  return module.exports.Input;
}

test("users' text stays text in TypeScript", async () => {
  const holds = async (text: string) => {
    const design = designWith(text);
    expect(staticMetadata(renderEntry(design))).toMatchObject({
      description: text,
      dependencies: [`+${text}`],
    });
    const Input = await inputOf(renderHandler(design));
    expect(Input.parse({ 'q-r': text })).toEqual({ p: text, 'q-r': text, s: { [text]: text } });
    expect(Input.shape.p.description).toBe(text);
  };
  await fc.assert(fc.asyncProperty(awkwardText, holds), RUNS);
});

test("users' text stays text in YAML and Markdown", () => {
  const outline = (body: string) =>
    body.split(/[\n\r]/).map((line) => /^(#+ .*|- |1\. |<!-- edd:\w+|```|$)/.exec(line)?.[0]);
  const plain = outline(parseSkillDocument(renderDocument(designWith('word')), 'SKILL.md').body);
  const holds = (text: string) => {
    const document = renderDocument(designWith(text));
    const { fields, body, problems } = parseSkillDocument(document, 'SKILL.md');
    expect({ fields, problems }).toEqual({ fields: { name: 'a', description: text }, problems: [] });
    expect(outline(body)).toEqual(plain);
    expect(document.split('---')[1]).toBe(document.slice(3, document.indexOf('\n---\n') + 1));
    expect(renderDocument(designWith(text), document)).toBe(document);
  };
  fc.assert(fc.property(awkwardText, holds), RUNS);
});

test.each(['Old', 'Use when: asked', '>\n  Folded\n\n  text', '\n  Next\n  line', '"Two\n  lines"'])(
  'a description of %j is replaced, and nothing else',
  (old) => {
    const document = (value: string) =>
      `---\n# Mine\nname: a\ndescription: ${value}\n\nlicense:   MIT # yes\n---\n\ndescription: in the body\n`;
    expect(withFields(document(old), { description: 'New $& text' }, 'SKILL.md')).toBe(
      document('"New $& text"'),
    );
  },
);

test('frontmatter that cannot be edited by line is refused', () => {
  expect(() => withFields('---\n{name: a, description: b}\n---\n', { description: 'c' }, 'SKILL.md')).toThrow(
    'without harm',
  );
});
