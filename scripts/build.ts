import { build } from './build/bundle.ts';
import { writeNotices } from './build/notices.ts';
import { writeTypes } from './build/types.ts';

const inputs = await build();
if (process.argv.includes('--release')) {
  writeTypes();
  writeNotices(inputs);
}
