import { plural } from '../../../src/core/text.ts';
import type { Suite } from '../bench.ts';
import { instructionSkill, merge, tools } from '../fixtures/generate.ts';
import { timedRow, under } from '../table.ts';

export const catalogue: Suite = async function* (bench) {
  const count = bench.sized(3000);
  const skills = plural(count, 'skill');
  const project = bench.project(merge(tools(count).map(instructionSkill)));
  const everyRow = new RegExp(`^skill .*\n(.* draft .*\n){${count}}`);
  yield timedRow(
    `\`list\`, ${skills}`,
    await bench.race({ edd: () => project.edd('list', everyRow) }),
    under(1),
  );
  const noErrors = new RegExp(`^${skills}: 0 errors`, 'm');
  yield timedRow(`\`lint\`, ${skills}`, await bench.race({ edd: () => project.edd('lint', noErrors) }));
};
