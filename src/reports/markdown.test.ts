import { expect, test } from 'vitest';
import { runOf, triggerCase, unitCase, unjudged, variedCases } from '../../test/support/runs.ts';
import { render } from './markdown.ts';

test('has the verdict, the marked difference and the routing', () => {
  const [text] = render(runOf(variedCases()).report);
  expect(text).toMatch(/^## ❌ Evals: failed/);
  expect(text).toContain('明日の会議は十時に<ins>行き</ins>ます。');
  expect(text).toContain('| `release-notes` | `commit-message` | 1 |');
});

test("a user's text cannot leave its table cell", () => {
  const [text] = render(runOf([unjudged(unitCase('a'), 'error', '`` | @team\n# big')]).report);
  expect(text).toContain('| ``` `` \\| @team # big ``` |');
});

test('fits in a comment, however much went wrong', () => {
  const cases = Array.from({ length: 200 }, (_, index) => {
    const skill = `skill-${index}`;
    return [
      unitCase('a', '<'.repeat(5000), '&'.repeat(5000), { skill }),
      { ...triggerCase(skill, 'b', 'query', [skill, 'thief']), lost_to_budget: true },
      unjudged(
        unitCase('c'),
        'error',
        index.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[+digit]),
      ),
    ];
  });
  const [text] = render(runOf(cases.flat()).report);
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/<details>[\s\S]*… and 39\d more/);
});
