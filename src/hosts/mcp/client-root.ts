import { isAbsolute, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Server } from '@modelcontextprotocol/server';
import { getWorkingDirectory } from '../../config/directories.ts';

const ROOTS_TIMEOUT_MS = 2_000;

/**
 * Returns the client's first root, for a host that starts its servers outside the project. Returns undefined if the
 * working directory is inside a root, or if the client has none: protocol revision 2026-07-28 deprecates roots.
 */
export async function findClientRoot(server: Server): Promise<string | undefined> {
  if (!server.getClientCapabilities()?.roots) return undefined;
  try {
    const { roots } = await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS });
    const paths = roots.map(({ uri }) => fileURLToPath(uri));
    const isInside = (path: string): boolean => !path.startsWith('..') && !isAbsolute(path);
    return paths.some((root) => isInside(relative(root, getWorkingDirectory()))) ? undefined : paths[0];
  } catch {
    return undefined;
  }
}
