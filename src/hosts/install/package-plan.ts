import { existsSync } from 'node:fs';
import { getUserConfigPath } from '../../config/load.ts';
import type { SkillName } from '../skills.ts';
import type { EnvironmentVariables } from './environment.ts';
import { planPathRemoval } from './files.ts';
import { getPackageCopyDirectory, planPackageCopy } from './package-copy.ts';
import { createCommandStep, type InstallPlan, type InstallStep, SERVER_NAME } from './plan.ts';

const PLUGIN_ID = `${SERVER_NAME}@${SERVER_NAME}`;

interface PackageHost {
  /** Steps that run before the copy is updated, so that the next run completes an interrupted upgrade. */
  planPreUpgrade(): InstallStep[];
  planInstall(directory: string): InstallStep[];
  planRemoval(directory: string): InstallStep[];
}

const createPluginUninstallStep = (): InstallStep =>
  createCommandStep('claude', ['plugin', 'uninstall', PLUGIN_ID], {
    listing: ['plugin', 'list', '--json'],
    text: `"${PLUGIN_ID}"`,
  });

/** Hosts that load the package directly, and install it with their own CLI. */
export const PACKAGE_HOSTS = {
  claude: {
    // Claude Code caches the plugin, and updates that cache only when the version number changes.
    planPreUpgrade: () => [createPluginUninstallStep()],
    planInstall: (directory) => [
      createCommandStep('claude', ['plugin', 'marketplace', 'add', directory]),
      createCommandStep('claude', ['plugin', 'install', PLUGIN_ID]),
    ],
    planRemoval: () => [
      createPluginUninstallStep(),
      createCommandStep('claude', ['plugin', 'marketplace', 'remove', SERVER_NAME], {
        listing: ['plugin', 'marketplace', 'list', '--json'],
        text: `"${SERVER_NAME}"`,
      }),
    ],
  },
  pi: {
    planPreUpgrade: () => [],
    planInstall: (directory) => [createCommandStep('pi', ['install', directory])],
    planRemoval: (directory) => [
      createCommandStep('pi', ['remove', directory], { listing: ['list'], text: directory }),
    ],
  },
} satisfies Record<string, PackageHost>;
type PackageHostName = keyof typeof PACKAGE_HOSTS;

export function planPackageInstall(
  host: PackageHostName,
  skills: SkillName[],
  variables: EnvironmentVariables,
): InstallPlan {
  const directory = getPackageCopyDirectory(host);
  const { planPreUpgrade, planInstall } = PACKAGE_HOSTS[host];
  const copySteps = planPackageCopy(host, skills);
  const isUpgrade = copySteps.length > 0 && existsSync(directory);
  const names = Object.keys(variables).filter((name) => /^lookglass_|_proxy$/i.test(name));
  const note = `This shell sets ${names.join(', ')}. ${host} inherits those variables only when started from such a shell. To apply a proxy or any other setting everywhere, put it in ${getUserConfigPath()}.`;
  return {
    steps: [...(isUpgrade ? planPreUpgrade() : []), ...copySteps, ...planInstall(directory)],
    notes: names.length > 0 ? [note] : [],
  };
}

export function planPackageRemoval(host: PackageHostName): InstallPlan {
  const directory = getPackageCopyDirectory(host);
  return {
    steps: existsSync(directory) ? [...PACKAGE_HOSTS[host].planRemoval(directory), ...planPathRemoval(directory)] : [],
    notes: [],
  };
}
