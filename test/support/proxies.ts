import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

async function listenOnLoopback(server, scheme, tunnels) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const host = `127.0.0.1:${server.address().port}`;
  return { url: `${scheme}://${host}`, host, tunnels };
}

/** A SOCKS5 proxy that records each tunnel and connects it to `targetPort` on loopback, or fails it with `replyCode`. */
export function startSocksProxy(targetPort, replyCode = 0) {
  const tunnels = [];
  const server = createServer(async (client) => {
    const readMessage = () => new Promise((resolve) => client.once('data', resolve));
    const hasCredentials = (await readMessage()).subarray(2).includes(2);
    client.write(Buffer.from([5, hasCredentials ? 2 : 0]));
    let credentials;
    if (hasCredentials) {
      const data = await readMessage();
      credentials = `${data.subarray(2, 2 + data[1])}:${data.subarray(3 + data[1])}`;
      client.write(Buffer.from([1, 0]));
    }
    const request = await readMessage();
    const host = request[3] === 3 ? `${request.subarray(5, -2)}` : 'an address';
    tunnels.push({ host, port: request.readUInt16BE(request.length - 2), credentials });
    client.write(Buffer.from([5, replyCode, 0, 1, 0, 0, 0, 0, 0, 0]));
    if (replyCode === 0) client.pipe(connect(targetPort, '127.0.0.1').on('error', () => client.destroy())).pipe(client);
  });
  return listenOnLoopback(server, 'socks5', tunnels);
}

/** An HTTP proxy that responds to every CONNECT with `status`. */
export function startConnectProxy(status) {
  const tunnels = [];
  const server = createHttpServer().on('connect', ({ url, headers }, client) => {
    tunnels.push({ url, credentials: headers['proxy-authorization'] });
    client.end(`HTTP/1.1 ${status} No\r\n\r\n`);
  });
  return listenOnLoopback(server, 'http', tunnels);
}

/** Accepts connections and never responds. */
export const startUnresponsiveProxy = () => listenOnLoopback(createServer(), 'socks5', []);

/** Returns a loopback port on which nothing listens. */
export async function findClosedPort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
