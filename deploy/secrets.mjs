// Writes deploy/.env with new secrets: node deploy/secrets.mjs [CLIENTS]
import { randomBytes } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const file = fileURLToPath(new URL('.env', import.meta.url));
const clientCount = Number(process.argv[2] ?? 1);
const generateSecret = () => randomBytes(24).toString('hex');

if (!Number.isInteger(clientCount) || clientCount < 1 || clientCount > 1000) {
  console.error('CLIENTS must be an integer from 1 to 1000.');
  process.exit(2);
}
if (existsSync(file)) {
  console.error(`${file} already exists and was not changed. To add a client, add a token to GATEWAY_TOKENS there.`);
  process.exit(0);
}
const lines = [
  '# One token for each client, separated by commas.',
  `GATEWAY_TOKENS=${Array.from({ length: clientCount }, generateSecret).join()}`,
  '# The hostnames under which a reverse proxy serves the gateway.',
  'GATEWAY_HOSTS=',
  ...['VALKEY_PASSWORD', 'SEARXNG_SECRET', 'CRAWL4AI_TOKEN'].map((name) => `${name}=${generateSecret()}`),
];
writeFileSync(file, `${lines.join('\n')}\n`, { mode: 0o600, flag: 'wx' });
console.error(`Wrote ${file}. The clients' tokens are in GATEWAY_TOKENS there.`);
