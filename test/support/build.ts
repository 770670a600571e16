import { build } from '../../scripts/build/bundle.ts';

/** The host's workers and the end-to-end tests run the built package. */
export default async (): Promise<void> => {
  await build();
};
