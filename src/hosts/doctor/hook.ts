import { existsSync } from 'node:fs';
import type { Config } from '../../config/settings.ts';
import { readSettingsFile } from '../../config/settings-file.ts';
import { MCP_CLIENTS } from '../install/clients.ts';
import { hasHookEntry } from '../install/hook-entry.ts';
import { getPackageCopyDirectory } from '../install/package-copy.ts';
import { createOkDiagnostic, createWarningDiagnostic, type Diagnostic } from './diagnostic.ts';

/** Their plugin or extension contains the hook, so no settings file has an entry for it. */
const HOSTS_WITH_BUNDLED_HOOK = ['claude', 'pi'];

const isHostInstalled = (host: string): boolean => existsSync(getPackageCopyDirectory(host));

/** Returns false also for a file that cannot be read or parsed, because the host then runs no hook from it. */
function isHookRegistered({ file, event }: { file: string; event: string }): boolean {
  try {
    return hasHookEntry(new TextDecoder().decode(readSettingsFile(file)), event);
  } catch {
    return false;
  }
}

/** Checks the end-of-turn citation check in each host that `lookglass install` set up. */
export function diagnoseHook(config: Config): Diagnostic {
  const check = 'hook';
  if (!config['verify.hook']) return { check, status: 'off', message: 'verify.hook is false.' };
  const hosts = HOSTS_WITH_BUNDLED_HOOK.filter(isHostInstalled);
  for (const [host, getLayout] of Object.entries(MCP_CLIENTS)) {
    const hook = isHostInstalled(host) && getLayout().hook;
    if (!hook) continue;
    if (!isHookRegistered(hook))
      return createWarningDiagnostic(
        check,
        `${hook.file} has no valid ${hook.event} hook for lookglass.`,
        `Run \`lookglass install ${host}\` again.`,
      );
    hosts.push(host);
  }
  if (hosts.length === 0)
    return { check, status: 'off', message: '`lookglass install` has set up no host that runs it.' };
  // In pi the check runs in the process that read the sources.
  if (config.store === 'memory' && hosts.some((host) => host !== 'pi'))
    return createWarningDiagnostic(
      check,
      'The hook runs in its own process, which cannot read the memory store.',
      'Set store to files.',
    );
  return createOkDiagnostic(check, `The end-of-turn citation check is set up for ${hosts.join(', ')}.`);
}
