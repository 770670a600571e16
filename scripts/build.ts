import { build } from './build/bundle.ts';

await build();
