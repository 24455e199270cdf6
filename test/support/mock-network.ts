// The servers that stand in for the internet inside `isolate-network`. Benchmarks use them too, so this file is typed.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';

export type RequestHandler = (url: URL, request: http.IncomingMessage, response: http.ServerResponse) => unknown;

export interface MockNetwork {
  /** Serves ports 80 and 443 of every hostname. */
  handle: RequestHandler;
  /** The IPv4 addresses of a hostname: undefined for the mock server's own, `null` to leave the query unanswered. */
  resolve(hostname: string): string[] | undefined | null;
  lookups: string[];
  requests: { url: URL; headers: http.IncomingHttpHeaders; localAddress: string | undefined; viaSocks: boolean }[];
  tunnels: { host: string; port: number }[];
  socksUrl: string;
}

const { MOCK_NETWORK_DIR: stateDirectory, MOCK_NETWORK_ADDRESS: serverAddress = '' } = process.env;
/** The source address of the SOCKS proxy's connections, by which the web server recognizes them. */
const SOCKS_SOURCE_ADDRESS = '127.0.0.77';
const SOCKS_PORT = 9050;
const DNS_HEADER_BYTES = 12;
const DNS_TYPE_A = 1;

/** RFC 1035, section 4.1. Only A queries get records. */
function buildDnsResponse(query: Buffer, network: MockNetwork): Buffer | undefined {
  const nameEnd = query.indexOf(0, DNS_HEADER_BYTES);
  const labels: string[] = [];
  for (
    let rest = query.subarray(DNS_HEADER_BYTES, nameEnd);
    rest.length > 0;
    rest = rest.subarray(1 + rest.readUInt8())
  ) {
    labels.push(rest.toString('ascii', 1, 1 + rest.readUInt8()));
  }
  const hostname = labels.join('.').toLowerCase();
  network.lookups.push(hostname);
  const addresses = query.readUInt16BE(nameEnd + 1) === DNS_TYPE_A ? network.resolve(hostname) : [];
  if (addresses === null) return undefined;
  // A pointer to the question's name, type A, class IN, a TTL of 0 and four bytes of data.
  const recordPrefix = Buffer.from('c00c00010001000000000004', 'hex');
  const records = (addresses ?? [serverAddress]).map((address) =>
    Buffer.from([...recordPrefix, ...address.split('.').map(Number)]),
  );
  const response = Buffer.concat([query.subarray(0, nameEnd + 5), ...records]);
  response.writeUInt16BE(0x8180, 2);
  response.writeUInt16BE(records.length, 6);
  return response.fill(0, 8, DNS_HEADER_BYTES);
}

/** RFC 1928 and RFC 1929. It accepts any credentials, and connects every destination to the mock server. */
async function serveSocksClient(client: net.Socket, network: MockNetwork): Promise<void> {
  const exchangeMessage = async (...response: number[]): Promise<Buffer> => {
    client.write(Buffer.from(response));
    return (await once(client, 'data'))[0];
  };
  const greeting = await exchangeMessage();
  const hasCredentials = greeting.includes(2, 2);
  let command = await exchangeMessage(5, hasCredentials ? 2 : 0);
  if (hasCredentials) command = await exchangeMessage(1, 0);
  const isHostname = command[3] === 3;
  const host = isHostname ? command.subarray(5, -2).toString() : command.subarray(4, -2).join('.');
  const port = command.subarray(-2).readUInt16BE();
  network.tunnels.push({ host, port });
  const server = net.connect({ host: serverAddress, port, localAddress: SOCKS_SOURCE_ADDRESS });
  await once(server, 'connect');
  client.write(Buffer.from('05000001000000000000', 'hex'));
  await Promise.all([pipeline(client, server), pipeline(server, client)]);
}

export async function startMockNetwork(handle: RequestHandler): Promise<MockNetwork> {
  if (!stateDirectory) throw new Error('MOCK_NETWORK_DIR is not set: run this through test/support/isolate-network.');
  const socksUrl = `socks5://127.0.0.1:${SOCKS_PORT}`;
  const network: MockNetwork = { handle, resolve: () => undefined, lookups: [], requests: [], tunnels: [], socksUrl };

  const handleRequest: http.RequestListener = (request, response) => {
    const { headers, socket } = request;
    const url = new URL(`${'encrypted' in socket ? 'https' : 'http'}://${headers.host}${request.url}`);
    const viaSocks = socket.remoteAddress === SOCKS_SOURCE_ADDRESS;
    network.requests.push({ url, headers, localAddress: socket.localAddress, viaSocks });
    network.handle(url, request, response);
  };
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(stateDirectory, name)));
  const dnsServer = createSocket('udp4', (query, sender) => {
    const response = buildDnsResponse(query, network);
    if (response) dnsServer.send(response, sender.port, sender.address);
  });
  const socksServer = net.createServer((client) => {
    client.on('error', () => client.destroy());
    serveSocksClient(client, network).catch(() => client.destroy());
  });
  const servers = [
    dnsServer.bind(53, '127.0.0.1'),
    socksServer.listen(SOCKS_PORT, '127.0.0.1'),
    http.createServer(handleRequest).listen(80, '0.0.0.0'),
    https.createServer({ key, cert }, handleRequest).listen(443, '0.0.0.0'),
  ];
  await Promise.all(servers.map((server) => once(server.unref(), 'listening')));
  return network;
}
