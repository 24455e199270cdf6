import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';

export const RENDERED_TEXT =
  'This text exists only once the script of the page has run, and it is long enough to be content. '.repeat(4);

/** An app shell whose module script runs `code` and then renders `PROSE`. `appendText(text)` adds a paragraph. */
export const buildAppShell = (
  code = '',
  markup = '',
) => `<!doctype html><title>App</title><div id="root"></div>${markup}
<script type="module">
  const appendText = (text) => root.append(Object.assign(document.createElement('p'), { textContent: text }));
  ${code};
  appendText(atob('${btoa(RENDERED_TEXT)}'));
</script>`;

/** Routes by host and path. A route is HTML or a function of `(response, request)`. */
export const createSiteHandler = (routes) => (url, request, response) => {
  const route = routes[url.host + url.pathname];
  if (typeof route === 'function') return route(response, request);
  const type = url.pathname.endsWith('.js') ? 'text/javascript' : 'text/html';
  response
    .writeHead(route === undefined ? 404 : 200, { 'content-type': type, 'access-control-allow-origin': '*' })
    .end(route);
};

export const createRedirectHandler = (location) => (response) => response.writeHead(302, { location }).end();

/** Completes a WebSocket handshake and sends `text`. Without an upgrade listener, the server passes it to `handle`. */
export const createWebSocketHandler =
  (text) =>
  (_response, { socket, headers }) => {
    const accept = createHash('sha1')
      .update(`${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
      .digest('base64');
    socket.write(
      `HTTP/1.1 101 OK\r\nupgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-accept: ${accept}\r\n\r\n`,
    );
    socket.write(Buffer.concat([Buffer.from([0x81, text.length]), Buffer.from(text)]));
  };

/** Counts every TCP connection and UDP packet to one port, on all addresses of the isolated network namespace. */
export async function startCanaryServer() {
  const hits = [];
  const tcp = createServer((socket) => {
    hits.push('tcp');
    socket.on('error', () => {}).end('HTTP/1.1 200 OK\r\naccess-control-allow-origin: *\r\n\r\nSECRET');
  });
  await once(tcp.listen(0), 'listening');
  const { port } = tcp.address();
  const udp = createSocket('udp4').on('message', () => hits.push('udp'));
  await once(udp.bind(port), 'listening');
  onTestFinished(() => {
    tcp.close();
    udp.close();
  });
  return { port, hits };
}

const runIpCommand = (command) => execFileSync('ip', command.split(' '), { encoding: 'utf8' });

/**
 * Adds a dead-end interface and default route to the network namespace, because WebRTC sends nothing without them.
 * Returns a function that reports leaks since then: UDP packets, failed connections and ARP lookups of the gateway.
 */
export function monitorPackets() {
  if (!process.env.MOCK_NETWORK_DIR) throw new Error('monitorPackets must run inside the isolated network namespace.');
  runIpCommand('link add veth0 type veth peer name veth1');
  onTestFinished(() => runIpCommand('link delete veth0'));
  for (const end of ['veth0', 'veth1']) runIpCommand(`link set ${end} up`);
  runIpCommand('address add 192.0.2.2/24 dev veth0');
  runIpCommand('route add default via 192.0.2.1');
  const readSnmpCounter = (group, name) => {
    const rows = readFileSync('/proc/net/snmp', 'utf8')
      .split('\n')
      .map((row) => row.split(' '));
    const [names, values] = rows.filter(([first]) => first === `${group}:`);
    return Number(values[names.indexOf(name)]);
  };
  const [initialUdpCount, initialFailedTcpCount] = [
    readSnmpCounter('Udp', 'OutDatagrams'),
    readSnmpCounter('Tcp', 'AttemptFails'),
  ];
  return () => ({
    udp: readSnmpCounter('Udp', 'OutDatagrams') - initialUdpCount,
    failedTcp: readSnmpCounter('Tcp', 'AttemptFails') - initialFailedTcpCount,
    routed: runIpCommand('-4 neighbour show dev veth0').trim(),
  });
}

/** Lists the ids of running processes whose command line contains `directory`. */
export function listProcessesUnder(directory) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(directory);
    } catch {
      return false;
    }
  });
}
