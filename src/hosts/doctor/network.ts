import { redactUrlCredentials } from '../../config/redact.ts';
import type { Config } from '../../config/settings.ts';
import type { CallContext } from '../../core/call-context.ts';
import { openSocket } from '../../net/connect.ts';
import { lookupAddresses } from '../../net/dns-lookup.ts';
import { FAKE_IP_RANGE, isInIpRange } from '../../net/ip-address.ts';
import { toNetworkFailure } from '../../net/network-error.ts';
import { validateAddresses } from '../../net/url-policy.ts';
import {
  createFaultDiagnostic,
  createOkDiagnostic,
  type Diagnostic,
  PROBE_URL,
  toFaultDiagnostic,
} from './diagnostic.ts';

/** Checks that `proxy` can open a tunnel, and closes the tunnel. */
export async function diagnoseProxy(proxy: string, config: Config, call: CallContext): Promise<Diagnostic> {
  const redactedProxy = redactUrlCredentials(proxy);
  try {
    (
      await openSocket({ url: PROBE_URL, proxy, shouldValidateAddresses: true, scope: 'public' }, config, call.signal)
    ).destroy();
    return createOkDiagnostic('proxy', `${redactedProxy} opens connections.`);
  } catch (error) {
    if (call.signal.aborted)
      return createFaultDiagnostic(
        'proxy',
        `${redactedProxy} did not respond before the timeout.`,
        'Check its scheme (http or socks5), and that it is online.',
      );
    const failure = toNetworkFailure(error, { url: PROBE_URL, kind: 'service' });
    return failure.reason === 'proxy'
      ? toFaultDiagnostic('proxy', failure)
      : createFaultDiagnostic('proxy', `${redactedProxy}: ${failure.message}`, "Check the proxy's network connection.");
  }
}

/** Call only if the fetch route has no proxy: otherwise the lookup itself would be a DNS leak. */
export async function diagnoseDns(config: Config, call: CallContext): Promise<Diagnostic> {
  const addresses = await lookupAddresses(PROBE_URL.hostname, call.signal);
  if (addresses.length === 0)
    return createFaultDiagnostic(
      'dns',
      `${PROBE_URL.host} does not resolve.`,
      'Check the network, or set proxy if it needs one.',
    );
  if (validateAddresses(PROBE_URL, addresses, config).ok)
    return createOkDiagnostic('dns', 'Public hostnames resolve to addresses that the URL policy allows.');
  if (!addresses.some((address) => isInIpRange(address, FAKE_IP_RANGE))) {
    return createFaultDiagnostic(
      'dns',
      `${PROBE_URL.host} resolves to an address that is not public.`,
      'Check your resolver and hosts file, or set proxy.',
    );
  }
  return createFaultDiagnostic(
    'dns',
    `Hostnames resolve into ${FAKE_IP_RANGE}: a local proxy is in fake-IP mode, so the URL policy rejects every site.`,
    `Set proxy to that proxy's port, or add "${FAKE_IP_RANGE}" to allowHosts (LOOKGLASS_ALLOW_HOSTS).`,
  );
}
