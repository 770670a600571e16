import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutToBudget, listingLength } from './listing-budget.ts';

test('a cut listing fits its budget, uses nearly all of it, and only shortens', () => {
  const skill = fc.record({
    name: fc.constant('name'),
    description: fc.nat(2000).map((length) => 'x'.repeat(length)),
  });
  const property = fc.property(
    fc.array(skill, { minLength: 1 }),
    fc.integer({ min: 100, max: 9000 }),
    (catalogue, budget) => {
      const cut = cutToBudget(catalogue, budget);
      expect(listingLength(cut)).toBeLessThanOrEqual(budget);
      expect(listingLength(cut)).toBeGreaterThan(
        Math.min(budget, listingLength(catalogue)) - catalogue.length - 1,
      );
      expect(
        cut.every(({ description }, index) => catalogue[index].description.startsWith(description)),
      ).toBe(true);
    },
  );
  fc.assert(property, { seed: 1 });
});
