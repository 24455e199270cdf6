import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkClaim } from '../../../../src/index.ts';

const PAGE = `# Ferry

## Options

| Name | Default |
| --- | --- |
| \`maxWaiters\` | 64 |
| \`minIdle\` | 2 |

The signals are:

- \`stop\` — fast shutdown
- \`quit\` — graceful shutdown

## Functions

\`ferry.load(path, strict=True)\`
Reads a manifest from disk.

\`\`\`python
manifest = ferry.load("a.toml")
print(manifest.name)
print(manifest.size)
\`\`\`

Added in version 3.4.

\`ferry.dump(manifest)\`
Writes a manifest to disk.

Added in version 3.9.

\`\`\`
       -c, --count
              Print a count of matching lines for each file.

       -v, --invert
              Select the lines that do not match the pattern.
\`\`\`

## 2.1.0

- Locks expire after 15 minutes.

## 2.0.0

- Uploads are retried up to 6 times.
`;

test.each([
  ['`minIdle` defaults to 2.', 'supported', 'Ferry > Options: Name: minIdle | Default: 2'],
  ['`minIdle` defaults to 64.', 'mismatch', 'Ferry > Options: Name: minIdle | Default: 2'],
  ['`quit` is a graceful shutdown.', 'supported', 'Ferry > Options > The signals are: quit — graceful shutdown'],
  [
    '`ferry.load()` was added in version 3.9.',
    'mismatch',
    'Ferry > Functions > ferry.load(path, strict=True): Reads a manifest from disk. Added in version 3.4.',
  ],
  [
    '`-c` prints a count of matching lines.',
    'supported',
    'Ferry > Functions > -c, --count: Print a count of matching lines for each file.',
  ],
  ['Since 2.1.0, locks expire after 15 minutes.', 'supported', 'Ferry > 2.1.0: Locks expire after 15 minutes.'],
  ['Since 2.0.0, locks expire after 15 minutes.', 'mismatch', 'Ferry > 2.1.0: Locks expire after 15 minutes.'],
])('%j is %s, with its unit as the passage', (claim, verdict, passage) => {
  expect(checkClaim(claim, PAGE)).toMatchObject({ verdict, passage });
});

test.each([
  ['`stop` is a graceful shutdown.', 'mismatch', ['quit — graceful shutdown', 'stop — fast shutdown']],
  ['Locks expire after 15 minutes, and uploads are retried up to 6 times.', 'supported', ['15 minutes', '6 times']],
])('%j is %s, and its passage has two units', (claim, expectedVerdict, texts) => {
  const { verdict, passage } = checkClaim(claim, PAGE);
  expect([verdict, passage.split(' … ').length]).toEqual([expectedVerdict, 2]);
  for (const text of texts) expect(passage).toContain(text);
});

test('a passage has at most 700 characters and contains the matching sentence', async () => {
  const buildFiller = (count) => 'Nothing else happens in this part of the guide. '.repeat(count);
  await fc.assert(
    fc.property(fc.nat(60), fc.nat(60), fc.nat(20), (beforeCount, afterCount, headingCount) => {
      const paragraph = `${buildFiller(beforeCount)}Keys rotate weekly. ${buildFiller(afterCount)}`;
      const { passage } = checkClaim('Keys rotate weekly.', `# A ${buildFiller(headingCount)}\n\n${paragraph}`);
      expect(passage).toContain('Keys rotate weekly.');
      expect(passage.length).toBeLessThanOrEqual(700);
    }),
    { seed: 7, numRuns: 60 },
  );
});
