import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getComponentDirectory, type OptionalComponent } from '../../config/optional-components.ts';
import type { Config } from '../../config/settings.ts';
import { resolvePackagePath } from '../../core/package-info.ts';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import { getConfiguredProxy } from '../../net/proxy-selection.ts';

/** npm makes its own connections, so it gets the proxy. With `socks5h:`, the proxy resolves hostnames. */
function buildNpmEnvironment(config: Config): NodeJS.ProcessEnv {
  const systemProxy = config['system.httpsProxy'];
  const proxy = (getConfiguredProxy(config, 'fetch') ?? getConfiguredProxy(config, 'search') ?? systemProxy)?.replace(
    /^socks5?:/,
    'socks5h:',
  );
  if (!proxy) return process.env;
  const nonProxyVariables = Object.entries(process.env).filter(([name]) => !/proxy$/i.test(name));
  // An empty value would not override `noproxy` in the user's .npmrc.
  const bypass = (systemProxy && proxy === systemProxy && config['system.noProxy']?.join()) || 'none.invalid';
  return {
    ...Object.fromEntries(nonProxyVariables),
    npm_config_proxy: proxy,
    npm_config_https_proxy: proxy,
    npm_config_noproxy: bypass,
  };
}

/** Makes `packageNames` the only packages in the component's directory, at their peer dependency versions. */
export function installPackages(component: OptionalComponent, packageNames: string[], config: Config): Result<void> {
  const { peerDependencies } = JSON.parse(readFileSync(resolvePackagePath('package.json'), 'utf8')) as {
    peerDependencies: Record<string, string>;
  };
  const dependencies = Object.fromEntries(packageNames.map((name) => [name, peerDependencies[name]]));
  const cwd = getComponentDirectory(component);
  mkdirSync(cwd, { recursive: true, mode: 0o700 });
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ private: true, dependencies }));
  // npm is a batch file on Windows, so it needs a shell. `commandLine` contains no external input.
  const commandLine = 'npm install --ignore-scripts --no-audit --no-fund --no-update-notifier';
  const { status } = spawnSync(commandLine, {
    cwd,
    shell: true,
    env: buildNpmEnvironment(config),
    stdio: ['ignore', 2, 2],
  });
  return status === 0
    ? createSuccess(undefined)
    : createFailure('unsupported', `npm could not install ${packageNames.join(' and ')}.`, 'Its output is above.');
}
