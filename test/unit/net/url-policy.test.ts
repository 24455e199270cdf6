// These tests call only pure functions and open no socket.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { classifyAddress } from '../../../src/net/ip-address.ts';
import { validateAddresses, validateUrl } from '../../../src/net/url-policy.ts';

const PROPERTY_OPTIONS = { seed: 7, numRuns: 300 };
const defaultConfig = resolveConfig({});
const getScopeOrReason = (result) => (result.ok ? result.value : result.reason);

test.each([
  ['private', ['10.0.0.0', '10.255.255.255'], ['9.255.255.255', '11.0.0.0']],
  ['private', ['172.16.0.0', '172.31.255.255'], ['172.15.255.255', '172.32.0.0']],
  ['private', ['192.168.0.0', '192.168.255.255'], ['192.167.255.255', '192.169.0.0']],
  [
    'loopback',
    ['127.0.0.1', '127.255.255.255', '::1', '0.0.0.0', '0.1.2.3', '::'],
    ['126.255.255.255', '128.0.0.0', '1.0.0.0'],
  ],
  ['link-local', ['169.254.0.0', '169.254.169.254', 'fe80::1', 'fe80::1%eth0'], ['169.253.255.255', '169.255.0.0']],
  [
    'metadata',
    ['168.63.129.16', '100.100.100.200', '192.0.0.192', 'fd00:ec2::254'],
    ['168.63.129.15', '168.63.129.17'],
  ],
  ['CGNAT', ['100.64.0.0', '100.127.255.255'], ['100.63.255.255', '100.128.0.0']],
  ['benchmarking', ['198.18.0.0', '198.19.255.255'], ['198.17.255.255', '198.20.0.0']],
  ['multicast and above', ['224.0.0.1', '240.0.0.1', '255.255.255.255', 'ff02::1'], ['223.255.255.255']],
  ['NAT64', ['64:ff9b::7f00:1', '64:ff9b::a9fe:a9fe', '64:ff9b:1::808:808'], ['64:ff9b::808:808']],
  ['mapped', ['::ffff:127.0.0.1', '::ffff:a00:1', '::7f00:1', '::ffff:0:a00:1'], ['::ffff:8.8.8.8']],
  ['tunnels', ['2002:7f00:1::', '2001::1'], ['2003::1', '2001:4860::1']],
  ['outside global IPv6', ['4000::1', 'fc00::1', 'fec0::1', '1fff::1', '2001:db8::1'], ['2606:4700::1']],
])('denies the %s addresses %j, but not the adjacent public ones', (_name, deniedAddresses, publicAddresses) => {
  expect(deniedAddresses.filter((address) => classifyAddress(address) === 'public')).toEqual([]);
  expect(publicAddresses.filter((address) => classifyAddress(address) !== 'public')).toEqual([]);
});

test('classifies every notation of an IPv4 address the same way', async () => {
  const byte = fc.nat(255);
  const firstByte = fc.oneof(byte, fc.constantFrom(10, 100, 127, 169, 172, 192));
  await fc.assert(
    fc.property(fc.tuple(firstByte, byte, byte, byte), (bytes) => {
      const integer = bytes.reduce((sum, octet) => sum * 256 + octet);
      const dotted = bytes.join('.');
      const notations = [
        `${dotted}.`,
        integer,
        `0x${integer.toString(16)}`,
        bytes.map((octet) => `0${octet.toString(8)}`).join('.'),
        `${bytes[0]}.${integer % 2 ** 24}`,
        bytes.join('。'),
        `[::ffff:${dotted}]`,
        `[64:ff9b::${dotted}]`,
      ];
      const expected = classifyAddress(dotted) === 'public' ? 'public' : 'unsafe_address';
      for (const host of notations)
        expect(getScopeOrReason(validateUrl(new URL(`http://${host}/`), defaultConfig, false))).toBe(expected);
    }),
    PROPERTY_OPTIONS,
  );
});

test.each([
  ['http://localhost/', [], 'unsafe_address'],
  ['http://LOCALHOST./', [], 'unsafe_address'],
  ['http://localhost../', [], 'unsafe_address'],
  ['http://app.localhost/', [], 'unsafe_address'],
  ['http://printer.local./', [], 'unsafe_address'],
  ['http://metadata.google.internal/', [], 'unsafe_address'],
  ['http://wiki/', [], 'unsafe_address'],
  ['http://example.com:8080/', [], 'unsafe_address'],
  ['http://me:secret@example.com/', [], 'unsafe_address'],
  ['ftp://example.com/', [], 'invalid_url'],
  ['http://local.example.com:443/', [], 'public'],
  ['http://localhost:3000/', ['localhost'], 'private'],
  ['http://localhost:3000/', ['http://LocalHost:3000/'], 'private'],
  ['http://localhost:3001/', ['localhost:3000'], 'unsafe_address'],
  ['http://localhost/', ['localhost:80'], 'private'],
  ['http://127.0.0.1:3001/', ['127.0.0.1:3000'], 'unsafe_address'],
  ['http://[::1]:3000/', ['::1'], 'private'],
  ['http://[::1]:3000/', ['[::1]:3000'], 'private'],
  ['http://10.1.2.3/', ['10.1.0.0/16'], 'private'],
  ['http://10.2.0.0/', ['10.1.0.0/16'], 'unsafe_address'],
  // A local hostname is resolved only if an allowed range could contain its address.
  ['http://wiki/', ['198.18.0.0/15'], 'unsafe_address'],
])('%s with allowHosts %j is %s', (url, allowHosts, expected) => {
  expect(getScopeOrReason(validateUrl(new URL(url), resolveConfig({ allowHosts }), false))).toBe(expected);
});

test('denies a local hostname behind a proxy, even with an allowed range', () => {
  const config = resolveConfig({ allowHosts: ['10.0.0.0/8'] });
  expect(getScopeOrReason(validateUrl(new URL('http://wiki/'), config, true))).toBe('unsafe_address');
});

test.each([
  ['https://example.com/', ['8.8.8.8', '2606:4700::1'], [], 'public'],
  ['https://example.com/', ['8.8.8.8', '10.0.0.1'], [], 'unsafe_address'],
  ['https://example.com/', ['10.0.0.1'], ['example.com'], 'private'],
  ['https://example.com/', ['8.8.8.8'], ['example.com'], 'public'],
  ['https://example.com:8443/', ['8.8.8.8'], ['10.0.0.0/8'], 'unsafe_address'],
  ['http://wiki/', ['10.0.0.1'], ['10.0.0.0/8'], 'private'],
  ['http://wiki/', ['10.0.0.1', '127.0.0.1'], ['10.0.0.0/8'], 'unsafe_address'],
  ['https://example.com/', ['198.18.0.5'], ['198.18.0.0/15'], 'public'],
  ['http://wiki/', ['198.18.0.5'], ['198.18.0.0/15'], 'unsafe_address'],
])('%s resolved to %j with allowHosts %j is %s', (url, addresses, allowHosts, expected) => {
  expect(getScopeOrReason(validateAddresses(new URL(url), addresses, resolveConfig({ allowHosts })))).toBe(expected);
});

test('reports fake-IP DNS with the range to allow', () => {
  expect(validateAddresses(new URL('https://example.com'), ['198.18.0.5'], defaultConfig).next).toContain(
    '"198.18.0.0/15" to allowHosts',
  );
});
