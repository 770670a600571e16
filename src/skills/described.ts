import { readBytes, writeAtomic } from '../core/files.ts';
import { VERSION } from '../core/package.ts';
import type { SkillInterface } from './contract.ts';
import type { SkillCode } from './invoke.ts';

/**
 * A catalogue needs every skill's interface, and importing hundreds takes seconds. So that of a sealed
 * module is kept beside it. Any other is imported each time, since it may describe itself differently.
 */
export async function rememberedInterface(
  { module, isSealed }: SkillCode,
  describe: () => Promise<SkillInterface>,
): Promise<SkillInterface> {
  if (!isSealed) return describe();
  const file = module.replace(/mjs$/, `${VERSION}.json`);
  try {
    return JSON.parse(readBytes(file).toString());
  } catch {
    // Absent or torn.
    const described = await describe();
    writeAtomic(file, JSON.stringify(described), { durable: false });
    return described;
  }
}
