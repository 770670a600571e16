import { onTestFinished, vi } from 'vitest';
import * as abort from '../../src/models/abort.ts';
import * as pace from '../../src/models/pace.ts';

/** For this test, a failed request is retried at once. src/models/pace.test.ts covers the waits. */
export function retryAtOnce(): void {
  const spies = [
    vi.spyOn(abort, 'sleep').mockResolvedValue(),
    vi.spyOn(pace, 'createPace').mockReturnValue({ claim: () => 0, refused() {} }),
  ];
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
  });
}
