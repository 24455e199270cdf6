import { isDeepStrictEqual, parseEnv } from 'node:util';
import { SYSTEM_PROXY_VARIABLES } from '../../config/load.ts';
import { getVariableName, SETTING_KEYS } from '../../config/settings.ts';
import { planFileEdit, UnsupportedConfigError } from './files.ts';
import { getPackageCopyDirectory } from './package-copy.ts';
import type { InstallPlan } from './plan.ts';

export type EnvironmentVariables = Record<string, string | undefined>;

/** Lists every variable that affects where lookglass sends requests or finds its settings. */
export function listForwardedVariables(): string[] {
  const proxies = Object.values(SYSTEM_PROXY_VARIABLES).flatMap((names) => [...names]);
  const xdgNames = ['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_CACHE_HOME'];
  const proxyNames = proxies.flatMap((name) => [name.toUpperCase(), name]);
  return [...new Set([...proxyNames, ...xdgNames, ...SETTING_KEYS.map(getVariableName)])];
}

/** Node reads this variable before any --env-file, so the host must set it. Its value is a path, not a secret. */
export const EXTRA_CA_VARIABLE = 'NODE_EXTRA_CA_CERTS';

export function readShellVariables(): EnvironmentVariables {
  const names = listForwardedVariables();
  return Object.fromEntries(Object.entries(process.env).filter(([name, value]) => value && names.includes(name)));
}

/** The file for Node's --env-file. Values may contain passwords, so they stay out of the host's shared settings. */
export const getEnvFilePath = (host: string): string => `${getPackageCopyDirectory(host)}.env`;

const ENV_FILE_HEADER = `# Saved by lookglass install, for when the host does not pass these on.\n`;

function formatAssignment([name, value]: [string, string | undefined]): string {
  const lines = ["'", '`', '"'].map((quote) => `${name}=${quote}${value}${quote}\n`);
  const line = lines.find((candidate) => (parseEnv(candidate) as EnvironmentVariables)[name] === value);
  if (!line)
    throw new UnsupportedConfigError(
      `cannot represent the quotes in ${name}; move that setting to the configuration file`,
    );
  return line;
}

/** Merges `variables` into the saved ones: an upgrade from a shell without the proxy must not remove the proxy. */
export function planEnvFile(host: string, variables: EnvironmentVariables): InstallPlan {
  const file = getEnvFilePath(host);
  let names: string[] = [];
  const steps = planFileEdit(file, 'Write', (text) => {
    const saved = parseEnv(text) as EnvironmentVariables;
    // Names are compared case-insensitively: a saved https_proxy would override a new HTTPS_PROXY.
    const updatedNames = Object.keys(variables).map((name) => name.toUpperCase());
    const retained = Object.entries(saved).filter(([name]) => !updatedNames.includes(name.toUpperCase()));
    const merged = { ...Object.fromEntries(retained), ...variables };
    names = Object.keys(merged).sort();
    const isUnchanged = text && isDeepStrictEqual(merged, { ...saved });
    return isUnchanged ? text : ENV_FILE_HEADER + Object.entries(merged).map(formatAssignment).join('');
  });
  const note = `${host} may not pass on the shell's variables, so the server also reads ${names.join(', ')} from ${file}. Edit that file to change them.`;
  return { steps, notes: names.length > 0 ? [note] : [] };
}
