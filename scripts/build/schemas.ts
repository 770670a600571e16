import * as z from 'zod';
import { ConfigFile } from '../../src/core/config.ts';
import { writeAtomic } from '../../src/core/files.ts';
import { prettyJson } from '../../src/core/json.ts';
import { packagePath } from '../../src/core/package.ts';
import { EvalsetConfigForm } from '../../src/evalsets/config.ts';
import { EvalsetForm } from '../../src/evalsets/form.ts';
import { DesignForm } from '../../src/skills/design/form.ts';
import { StateFile } from '../../src/skills/state-file.ts';

const SCHEMAS: Record<string, z.ZodType> = {
  evalset: EvalsetForm,
  'evalset.config': EvalsetConfigForm,
  'edd.config': ConfigFile,
  skills_state: StateFile,
  design: DesignForm,
};

/** Writes a JSON Schema for each file that users edit, from the schema that edd reads it with. */
export default function buildSchemas(): void {
  for (const [name, schema] of Object.entries(SCHEMAS)) {
    const json = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
    writeAtomic(packagePath('dist', 'schemas', `${name}.schema.json`), prettyJson(json), { durable: false });
  }
}
