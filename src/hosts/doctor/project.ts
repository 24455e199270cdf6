import { statSync } from 'node:fs';
import { findRegistries } from '../../packages/load-package.ts';
import { listDirectDependencies } from '../../packages/project/dependencies.ts';
import type { ProjectDependency } from '../../packages/project/types.ts';
import type { Runtime } from '../../runtime.ts';
import {
  createFaultDiagnostic,
  createOkDiagnostic,
  createWarningDiagnostic,
  type Diagnostic,
  toFaultDiagnostic,
} from './diagnostic.ts';

/** Names the registries that the configuration selects. Sends no request, which would disclose a package name. */
async function diagnoseRegistries(
  type: string,
  dependencies: ProjectDependency[],
  runtime: Runtime,
): Promise<Diagnostic> {
  const check = `registry ${type}`;
  const labels = new Set<string>();
  for (const dependency of dependencies) {
    const registries = await findRegistries(dependency, dependency, runtime);
    // An installed copy is still readable.
    if (!registries.ok) return { ...toFaultDiagnostic(check, registries), status: 'warning' };
    for (const { url, privacy } of registries.value) labels.add(`${url.host} (${privacy})`);
  }
  return createOkDiagnostic(check, `Configured, not contacted: ${[...labels].join(', ')}.`);
}

/** Checks that the project's manifests and lockfiles can be read, and each ecosystem's registry configuration. */
export async function diagnoseProject(runtime: Runtime): Promise<Diagnostic[]> {
  const { projectDirectory = '' } = runtime;
  const check = 'project';
  if (!statSync(projectDirectory, { throwIfNoEntry: false })?.isDirectory())
    return [createFaultDiagnostic(check, `${projectDirectory} is not a directory.`, 'Correct projectDirectory.')];
  const { dependencies, errors } = await listDirectDependencies(projectDirectory);
  const diagnostics = errors.map((error) => createWarningDiagnostic(check, error, 'Correct that file.'));
  if (dependencies.length > 0) {
    const message = `Direct dependencies in ${projectDirectory}: ${dependencies.length}. \`lookglass packages\` lists them.`;
    diagnostics.push(createOkDiagnostic(check, message));
  }
  if (diagnostics.length === 0) return [{ check, status: 'off', message: `No dependencies in ${projectDirectory}.` }];
  const publishedDependencies = dependencies.filter(({ origin }) => ['default', 'registry'].includes(origin.kind));
  for (const [type, group] of Map.groupBy(publishedDependencies, ({ type }) => type))
    diagnostics.push(await diagnoseRegistries(type, group, runtime));
  return diagnostics;
}
