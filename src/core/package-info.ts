import { fileURLToPath } from 'node:url';

export const VERSION = '0.1.0';

/** Resolves a path relative to the package root, which is two levels above this source file and one above a bundle. */
export function resolvePackagePath(relativePath: string): string {
  const rootPath = import.meta.url.endsWith('.ts') ? '../../' : '../';
  return fileURLToPath(new URL(rootPath + relativePath, import.meta.url));
}
