import type { ChildProcess } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser, BrowserType } from 'playwright-core';
import { importComponentPackage } from '../../config/optional-components.ts';
import type { Config } from '../../config/settings.ts';
import { exitOnSignals } from '../../core/process-signals.ts';
import { createFailure, createSuccess, type Failure, type Result } from '../../core/result.ts';
import { createProxyCertificate, type ProxyCertificate } from '../browser-proxy/certificate.ts';
import { findChromium } from './find-chromium.ts';

export interface LaunchedBrowser {
  browser: Browser;
  /** The only self-signed certificate that the browser accepts. */
  proxyCertificate: ProxyCertificate;
  /** Terminates the browser and removes its temporary directory. */
  close(): Promise<void>;
}

/** The only hostname that the browser can resolve. */
export const BROWSER_PROXY_HOST = 'proxy.lookglass.invalid';
const LAUNCH_TIMEOUT_MS = 30_000;

const CHROMIUM_FLAGS = [
  // No other hostname or IP literal resolves, loopback included, so a request that bypasses the proxy fails.
  `--host-resolver-rules=MAP ${BROWSER_PROXY_HOST} 127.0.0.1, MAP * ~NOTFOUND`,
  // Background requests (updates, time, accounts) belong to no page, and get a nonexistent proxy.
  '--proxy-server=http://nowhere.invalid',
  '--proxy-bypass-list=<-loopback>',
  // UDP bypasses an HTTP proxy. Chrome reads the first flag, and its headless shell reads the second.
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  '--no-pings',
  '--deny-permission-prompts',
  '--blink-settings=imagesEnabled=false',
  '--disable-remote-fonts',
  '--disable-gpu',
  '--js-flags=--max-old-space-size=1024',
];

/** Builds environment variables that keep crash reports, caches, certificates and sockets in `tempDirectory`. */
function createIsolatedEnvironment(tempDirectory: string): NodeJS.ProcessEnv {
  const variableNames = ['TMPDIR', 'XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'XDG_DATA_HOME'];
  const env = { ...process.env, ...Object.fromEntries(variableNames.map((name) => [name, tempDirectory])) };
  if (process.platform !== 'linux') return env;
  // Chromium passes mailto: URLs to these commands without a prompt, and a mail client would bypass the proxy.
  for (const command of ['xdg-open', 'xdg-email']) {
    writeFileSync(join(tempDirectory, command), '#!/bin/sh\n', { mode: 0o700 });
  }
  return { ...env, PATH: `${tempDirectory}:${env.PATH}` };
}

function createLaunchFailure({ message }: Error, executablePath: string): Failure {
  // Playwright has no error code: its message quotes the browser's output.
  const isSandboxError = /No usable sandbox|sandboxing failed|SUID sandbox|new namespace/i.test(message);
  const next = isSandboxError
    ? 'Ask the user to allow user namespaces or install the chromium-sandbox package. Pages never run without it.'
    : 'Ask the user to check that it runs, or to set browser.path (LOOKGLASS_BROWSER_PATH) to another executable.';
  const cause = isSandboxError ? 'could not set up its sandbox' : 'did not start';
  return createFailure('needs_browser', `The browser at ${executablePath} ${cause}.`, next);
}

/** Launches a browser that can connect only to a `BrowserProxy`. */
export async function launchBrowser(config: Config): Promise<Result<LaunchedBrowser>> {
  const playwright = await importComponentPackage<{ chromium: BrowserType }>('browser', 'playwright-core');
  if (!playwright) return createFailure('needs_browser', 'The optional browser component is not installed.');
  if (process.env.SELENIUM_REMOTE_URL) {
    const message = 'SELENIUM_REMOTE_URL is set, so Playwright would send the URL to a remote browser.';
    return createFailure('needs_browser', message, 'Ask the user to unset it for lookglass.');
  }
  const executablePath = findChromium(config);
  if (!executablePath.ok) return executablePath;

  const proxyCertificate = createProxyCertificate();
  const certificateFlag = `--ignore-certificate-errors-spki-list=${proxyCertificate.publicKeyHash}`;
  const tempDirectory = mkdtempSync(join(tmpdir(), 'lookglass-'));
  const removeTempDirectory = (): void => rmSync(tempDirectory, { recursive: true, force: true, maxRetries: 5 });
  const restoreSignalHandlers = exitOnSignals();
  const releaseResources = (): void => {
    restoreSignalHandlers();
    process.off('exit', removeTempDirectory);
    removeTempDirectory();
  };
  // An idle browser must not keep the event loop alive, but Playwright does not expose the child process.
  const children: ChildProcess[] = [];
  const recordChild = (message: unknown): void => void children.push((message as { process: ChildProcess }).process);
  const setChildReference = (method: 'ref' | 'unref'): void => {
    const child = children.find(({ spawnargs }) => spawnargs?.includes(certificateFlag));
    for (const handle of [child, ...(child?.stdio ?? [])]) (handle as Socket | null)?.[method]();
  };

  process.on('exit', removeTempDirectory);
  subscribe('child_process', recordChild);
  const browser = await playwright.chromium
    .launch({
      executablePath: executablePath.value,
      args: [...CHROMIUM_FLAGS, certificateFlag],
      ignoreDefaultArgs: ['--disable-popup-blocking'],
      // Chromium does not start with a sandbox as root.
      chromiumSandbox: process.getuid?.() !== 0,
      env: createIsolatedEnvironment(tempDirectory),
      timeout: LAUNCH_TIMEOUT_MS,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    })
    .catch((error: Error) => error);
  unsubscribe('child_process', recordChild);
  if (browser instanceof Error) {
    releaseResources();
    return createLaunchFailure(browser, executablePath.value);
  }
  setChildReference('unref');
  // Registered again so that it runs after Playwright's exit listener, which kills the browser.
  process.off('exit', removeTempDirectory).on('exit', removeTempDirectory);
  const closeBrowser = async (): Promise<void> => {
    setChildReference('ref');
    await browser.close().finally(releaseResources);
  };
  return createSuccess({ browser, proxyCertificate, close: closeBrowser });
}

/** Launches and closes the browser without loading a page, for `doctor`. */
export async function probeBrowser(config: Config): Promise<Result<{ version: string }>> {
  const launched = await launchBrowser(config);
  if (!launched.ok) return launched;
  const version = launched.value.browser.version();
  await launched.value.close();
  return createSuccess({ version });
}
