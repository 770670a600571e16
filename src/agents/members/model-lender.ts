import { loadProject } from '../../core/project.ts';
import { ambientModels } from '../../models/ambient.ts';
import { chosenModelId } from '../../models/ids.ts';
import type { ModelSource, Models } from '../../models/model.ts';
import { openModels, requireCredentials } from '../../models/open.ts';
import { agentModelOptions } from './provider-settings.ts';
import type { MemberAgentSettings } from './settings.ts';

/** The models of one execution. */
export interface Loan {
  models: ModelSource;
  /** Ends the loan, and says how many requests went out during it, failed ones included, if that is known. */
  giveBack(): number | undefined;
}

/**
 * Lends each execution models that no other is using, so that its retries can be counted. It throws at
 * once when credentials are missing. In the host the parent has the keys, and does the retrying.
 */
export function modelLender(config: MemberAgentSettings): { models: ModelSource; borrow(): Loan } {
  const ambient = ambientModels();
  if (ambient) return { models: ambient, borrow: () => ({ models: ambient, giveBack: () => undefined }) };
  const project = loadProject();
  const modelId = chosenModelId(project, config.model);
  requireCredentials(project, modelId);
  const open = (): Models => openModels(project, { ...agentModelOptions(config), model: modelId });
  const first = open();
  const idle = [first];
  return {
    models: first.get,
    borrow() {
      const models = idle.pop() ?? open();
      const before = models.usage().requests;
      return {
        models: models.get,
        giveBack() {
          idle.push(models);
          return models.usage().requests - before;
        },
      };
    },
  };
}
