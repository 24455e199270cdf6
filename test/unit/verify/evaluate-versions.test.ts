import { expect, test } from 'vitest';
import { evaluateVersions } from '../../../src/verify/evaluate-versions.ts';
import { SourceIndexer } from '../../../src/verify/source-indexer.ts';

test('a false claim is compared with the part that it is about, not the last part that was read', () => {
  const versions = [
    { part: '#maxDepth', text: '## `maxDepth`\n\nLimits the nesting. It defaults to 1000.' },
    { part: '#integersAsBigInt', text: '## `integersAsBigInt`\n\n`integersAsBigInt` defaults to `false`.' },
  ].map((version) => ({ ...version, kind: 'page', hash: version.part }));
  const { verdict, findings, passageVersion } = evaluateVersions(
    { text: '`integersAsBigInt` defaults to `true`.', form: 'prose' },
    [{ id: 'toml', url: null, versions }],
    new SourceIndexer(new Map(), ''),
  );
  expect(verdict).toBe('mismatch');
  expect(findings).toMatchObject([{ claimed: 'true', found: 'false' }]);
  expect(passageVersion.version.part).toBe('#integersAsBigInt');
});
