import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deal } from './splits.ts';

const keys = fc.uniqueArray(fc.uuid(), { minLength: 3, maxLength: 60, size: 'max' });

test('a stratum is dealt in its shares, whatever its order, and added keys move no other', () => {
  fc.assert(
    fc.property(keys, fc.nat(60), (all, cut) => {
      const earlier = deal([all.slice(cut)], {});
      expect(deal([all.slice(cut).reverse()], {})).toEqual(earlier);
      const later = deal([all], earlier);
      expect(later).toMatchObject(earlier);
      for (const [split, share] of Object.entries({ learn: 0.4, select: 0.3, report: 0.3 })) {
        const size = all.filter((key) => later[key] === split).length;
        expect(size).toBeGreaterThan(0);
        expect(Math.abs(size - share * all.length)).toBeLessThan(1);
      }
    }),
    { seed: 1 },
  );
});
