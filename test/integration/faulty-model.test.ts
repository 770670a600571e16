import { test } from 'vitest';
import { expectToWeatherFaults } from '../support/unreliable.ts';

test.each(['anthropic:claude-sonnet-5-5', 'openai:gpt-5.6-terra'])(
  'when %s fails, no verdict is wrong and no reply is paid for twice',
  expectToWeatherFaults,
);
