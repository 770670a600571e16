import fc from 'fast-check';

const PIECES = [
  ...[
    '"',
    "'",
    '`',
    '```',
    '\\',
    '*/',
    '//',
    '$',
    '{x}',
    '$&',
    '{{',
    '}}',
    '{{> x}}',
    ': ',
    ' #',
    '- ',
    '|',
    '&a',
    '<b>',
  ],
  ...[
    '\n',
    '\r\n',
    '\r',
    '\t',
    '\u2028',
    '\u0085',
    '\0',
    '\uFEFF',
    '---',
    '\n---\n',
    '\n# Title',
    '[a](b.md)',
    '日本語',
    '🙂',
  ],
  ...['\n<!-- edd:end -->\n', '\n// edd:generated v1 design=a content=b\n', '\nname: other\n', 'word', ' '],
];

/** Text that is never blank, full of what ends or opens something in TypeScript, YAML, Markdown or Handlebars. */
export const awkwardText: fc.Arbitrary<string> = fc
  .array(
    fc.oneof(
      { weight: 5, arbitrary: fc.constantFrom(...PIECES) },
      { weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
    ),
    { size: 'small' },
  )
  .map((pieces) => pieces.join('').trim())
  .filter((text) => /[^\s\p{Control}]/u.test(text));
