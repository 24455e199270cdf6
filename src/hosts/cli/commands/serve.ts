import { once } from 'node:events';
import { loadConfig } from '../../../config/load.ts';
import { resolveConfig, SETTINGS } from '../../../config/settings.ts';
import { describeStoreLocation } from '../../../store/open-store.ts';
import { probeStore } from '../../../store/probe-store.ts';
import { assertMaxOperands } from '../arguments.ts';
import type { Command } from '../command.ts';
import { getFlagOverrides, SETTING_FLAGS, toSettingFlag } from '../setting-flags.ts';
import { writeStderr } from '../terminal.ts';

const FLAGS = {
  port: {
    ...toSettingFlag(SETTINGS['gateway.port']),
    description: `${SETTINGS['gateway.port'].description} Default: 8090.`,
  },
  host: {
    ...toSettingFlag(SETTINGS['gateway.listen']),
    description: `${SETTINGS['gateway.listen'].description} Default: 127.0.0.1.`,
  },
  ...SETTING_FLAGS,
};

const DESCRIPTION = `Serves MCP over streamable HTTP at /mcp, with /health and /metrics. SIGTERM finishes the calls in flight.

Settings, as variables or under "gateway" in the settings file (see docs/gateway.md):
  LOOKGLASS_GATEWAY_TOKENS     bearer tokens, one for each client, separated by commas
  LOOKGLASS_GATEWAY_HOSTS      the hostnames that clients use for the gateway, besides localhost
  LOOKGLASS_GATEWAY_MAX_CALLS  calls in flight before it responds with 503
  LOOKGLASS_STORE              a valkey:// or redis:// URL, for several gateways to share`;

/** Resolves at the first SIGTERM or SIGINT and removes its listeners, so a second signal ends the process. */
async function waitForStopSignal(): Promise<void> {
  const listenerController = new AbortController();
  await Promise.race(['SIGTERM', 'SIGINT'].map((name) => once(process, name, { signal: listenerController.signal })));
  listenerController.abort();
}

export const serveCommand: Command<typeof FLAGS> = {
  operands: '',
  description: DESCRIPTION,
  flags: FLAGS,
  examples: ['', '--host 0.0.0.0 --port 8090'],
  async run(operands, { port, host, ...settingFlags }) {
    assertMaxOperands(0, operands);
    const config = resolveConfig(
      loadConfig({ overrides: { ...getFlagOverrides(settingFlags), gateway: { port, listen: host } } }),
    );
    const { Gateway } = await import('../../gateway/gateway.ts');
    const gateway = new Gateway(
      config,
      (error) => void writeStderr(`lookglass: internal error: ${(error as Error).stack}`),
    );
    const origin = await gateway.startListening();
    const stopSignal = waitForStopSignal();
    const tokenCount = config['gateway.tokens']?.length || 'none';
    await writeStderr(
      `lookglass: MCP at ${origin}/mcp (tokens: ${tokenCount}; store: ${describeStoreLocation(config)})`,
    );
    const probe = await probeStore(gateway.runtime.store);
    if (!probe.ok) await writeStderr(`lookglass: ${probe.message} Serving without it until that is fixed.`);
    await stopSignal;
    await writeStderr('lookglass: finishing the calls in flight');
    await gateway.drainAndStop();
    return 0;
  },
};
