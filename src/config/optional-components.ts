import { createRequire } from 'node:module';
import { join } from 'node:path';
import { getUserDirectory } from './directories.ts';

export const OPTIONAL_COMPONENTS = ['browser', 'rerank', 'entailment', 'valkey'] as const;
/** `model-runtime` holds the packages that the models share. */
export type OptionalComponent = (typeof OPTIONAL_COMPONENTS)[number] | 'model-runtime';

/** The directory that `lookglass install` uses for a component. It is per user, so that every host finds it. */
export const getComponentDirectory = (component: OptionalComponent): string =>
  join(getUserDirectory('data'), component);

/** Resolves a package's entry file from the component's directory, or else from the location of lookglass. */
export function findComponentPackage(component: OptionalComponent, packageName: string): string | undefined {
  for (const basePath of [join(getComponentDirectory(component), 'package.json'), import.meta.url]) {
    try {
      return createRequire(basePath).resolve(packageName);
    } catch {
      // The package is not installed under basePath.
    }
  }
  return undefined;
}

/** Returns undefined if the package is not installed. */
export async function importComponentPackage<T>(
  component: OptionalComponent,
  packageName: string,
): Promise<T | undefined> {
  const entryPath = findComponentPackage(component, packageName);
  if (!entryPath) return undefined;
  const exports = createRequire(entryPath)(entryPath) as { default?: T };
  return exports.default ?? (exports as T);
}
