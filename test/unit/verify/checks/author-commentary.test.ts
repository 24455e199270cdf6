import { expect, test } from 'vitest';
import { checkClaim } from '../../../../src/index.ts';

const PAGE = `# Ferry client

The client waits 30 seconds for a reply. Pass \`timeoutMs\` to change how long it waits.
A request fails if the server answers with a status like 404. Names may have at most 40 characters.
The \`--dry-run\` flag lists what would be sent. The streaming interface is stable and ready for use.
Ferry is a zero-copy transport for logs. Values that cannot be encoded raise \`EncodeError\`.
Version 2.4 added a lock around the cache. Each crossing has a two-letter country code.
To try again, pass \`retries=3\`. Run \`ferry undo --steps 6\` to take back the latest crossings.

\`\`\`sh
ferry add package_name
\`\`\`
`;

test.each([
  ['Use `--dry-run` to get a "preview" of what would be sent.', 'preview'],
  ['After 30 seconds the client just "gives up" on a reply.', 'gives up'],
  ['Mit `--dry-run` bekommst du sozusagen eine „Vorschau“ auf alles, was gesendet wird.', 'Vorschau'],
  ['`--dry-run` を使うと送信内容の「下見」ができます。', '下見'],
  ['Pass `timeoutMs: 5000` to change how long it waits.', '5000'],
  ['Pass `timeoutMs: 5000` and it waits 5 seconds for a reply.', '5000'],
  ['A request fails if the server answers with a status like 404 or 500.', '500'],
  ['Each crossing has a two-letter country code, e.g. `"pt"`.', 'pt'],
  ['Your name has 57 characters, but names may have at most 40.', '57'],
  ['Since you are on 2.3, you have no lock around the cache.', '2.3'],
  ['The client waits 30 seconds, so two tries take 60 in all.', '60'],
  ['Your `Invoice` values cannot be encoded and raise `EncodeError`.', 'Invoice'],
  ['The `EncodeError` in `src/jobs/mail.py` is raised for values that cannot be encoded.', 'mail.py'],
  ['You can make it try again with `retries=5`.', '5'],
  ['Pass `timeoutMs` with `--global` to change how long it waits.', '--global'],
  ['Three tries of 30 seconds take 90 seconds in total.', '90 seconds'],
])("%j is only weak, because %j is the author's commentary", (claim, claimed) => {
  const { verdict, problems } = checkClaim(claim, PAGE);
  expect(verdict).toBe('weak');
  expect(problems).toContainEqual(expect.objectContaining({ claimed, message: expect.stringContaining('your own') }));
});

test.each([
  ['The docs describe the streaming interface as "rock solid".', 'rock solid'],
  ['The streaming interface is "experimental" and ready for use.', 'experimental'],
  ['Values that cannot be encoded give the error "bad value".', 'bad value'],
  ['A value may be odd, so the client shows "Value could not be sent at all".', 'Value could not be sent at all'],
  ['You get `timeoutMs: 5000` by default.', '5000'],
  ['The client runs with `timeoutMs: 5000`.', '5000'],
  ['According to the docs, you pass `timeoutMs: 5000` for this.', '5000'],
  ['A request fails if the server answers with a status like 410.', '410'],
  ['Your names may have at most 60 characters, and a request fails otherwise.', '60'],
  ['Replies can be slow, so the client waits 90 seconds for a reply.', '90 seconds'],
  ['The client waits 30 seconds, so set `gracePeriod` to wait longer.', 'gracePeriod'],
  ['Your `timeout` changes how long it waits.', 'timeout'],
  ['Pass `timeout` to change how long it waits.', 'timeout'],
  ['Use `ferry undo --steps 2` for taking the latest crossings back.', '2'],
  ['For logs, the transport is "guaranteed".', 'guaranteed'],
  ['Run `ferry add --eager` first.', '--eager'],
  ['Put `timeoutMs` in `conf/ferry.toml`.', 'ferry.toml'],
])('%j is a mismatch, because it attributes %j to the source', (claim, claimed) => {
  const { verdict, problems } = checkClaim(claim, PAGE);
  expect([verdict, problems[0].claimed]).toEqual(['mismatch', claimed]);
});

const SCORES = 'The small model scores 27.3 BLEU on the news set. The big model scores 28.4 BLEU on the news set.';

test.each([
  ['The big model beats the small model by 1.1 BLEU on the news set.', false],
  ['The big model scores 1.1 BLEU more than the small model.', false],
  ['The small model scores 1.1 BLEU below the big model.', false],
  ['The big model beats the small model by 2.4 BLEU on the news set.', true],
  ['The big model scores 1.1 BLEU on the news set.', true],
])('a stated difference is a mismatch only if no two values give it: %s', (claim, isMismatch) => {
  expect(checkClaim(claim, SCORES).verdict === 'mismatch').toBe(isMismatch);
});

test.each([
  ['The cache improves throughput by 20%.', 'The cache improves throughput by 40% and uses 20 threads.'],
  [
    'The client waits 30 seconds rather than failing.',
    'The client waits 60 seconds rather than failing, or 90 seconds at most.',
  ],
  ['The sensor is 5 meters above the ground.', 'The sensor is 10 meters above the ground, on a mast of 15 meters.'],
])('a changed value is not excused as a difference: %s', (claim, source) => {
  expect(checkClaim(claim, source).verdict).toBe('mismatch');
});
