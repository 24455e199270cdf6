import ipaddr from 'ipaddr.js';

const GLOBAL_IPV6_RANGE = '2000::/3';
const NAT64_RANGE = '64:ff9b::/96';
/** Azure's host agent listens on an address outside every special-purpose range. */
const AZURE_WIRE_SERVER = '168.63.129.16';
const LOCAL_SUFFIX_PATTERN = /\.(localhost|local|internal|localdomain|lan|home|corp|intranet|home\.arpa)$/;

/** Local proxies in "fake-IP" mode resolve every hostname to an address in this range. */
export const FAKE_IP_RANGE = '198.18.0.0/15';

/** @param hostname From a parsed URL, in which every notation of an IP address has been normalized. */
export function isIpAddress(hostname: string): boolean {
  return hostname.includes(':') || /^\d+\.\d+\.\d+\.\d+$/.test(hostname);
}

/** Returns `public`, or the name of the special-purpose range that contains `address`. */
export function classifyAddress(address: string): string {
  if (!ipaddr.isValid(address)) return 'invalid';
  const ip = ipaddr.process(address);
  if (ip.kind() === 'ipv6' && ip.match(ipaddr.parseCIDR(NAT64_RANGE))) {
    // On an IPv6-only network every IPv4 site has a NAT64 address, so the embedded IPv4 address is classified.
    return classifyAddress(ip.toByteArray().slice(12).join('.'));
  }
  const rangeName = ip.range();
  if (rangeName !== 'unicast') return rangeName;
  if (ip.kind() === 'ipv6') return ip.match(ipaddr.parseCIDR(GLOBAL_IPV6_RANGE)) ? 'public' : 'reserved';
  return ip.toString() === AZURE_WIRE_SERVER ? 'metadata' : 'public';
}

/** @param range A CIDR range or a single address. Any other value matches nothing. */
export function isInIpRange(address: string, range: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const ip = ipaddr.process(address);
  if (!ipaddr.isValidCIDR(range))
    return isIpAddress(range) && ipaddr.isValid(range) && `${ipaddr.process(range)}` === `${ip}`;
  const [networkAddress, prefixLength] = ipaddr.parseCIDR(range);
  return ip.kind() === networkAddress.kind() && ip.match(networkAddress, prefixLength);
}

/** Whether `hostname` denotes this machine or its local network, determined without a DNS lookup. */
export function isLocalHost(hostname: string): boolean {
  if (isIpAddress(hostname)) return classifyAddress(hostname) !== 'public';
  const name = hostname.replace(/\.+$/, '');
  return !name.includes('.') || LOCAL_SUFFIX_PATTERN.test(name);
}
