import { type Problem, toProblem } from '../core/errors.ts';
import type { Project } from '../core/project.ts';
import { type Connector, resolveConnector } from '../runtime/connectors/connector.ts';

export type ConnectorState = { name: string; connector?: Connector; problem?: Problem };

/** Each connector, or why it cannot be used. From here on, `redact` knows their passwords. */
export function projectConnectors(project: Project): ConnectorState[] {
  return Object.keys(project.config.connectors ?? {}).map((name) => {
    try {
      return { name, connector: resolveConnector(project, name) };
    } catch (error) {
      return { name, problem: toProblem(error) };
    }
  });
}
