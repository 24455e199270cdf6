import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { detectDocument, runConverter } from '../../../../src/extract/format-registry.ts';

const CASES_DIRECTORY = 'test/cases/pages';

test.each(readdirSync(CASES_DIRECTORY))('%s', async (name) => {
  const { path, headers, includes, excludes, matches, title } = JSON.parse(
    readFileSync(`${CASES_DIRECTORY}/${name}/case.json`, 'utf8'),
  );
  const contentType = headers['content-type'];
  const document = detectDocument({ body: readFileSync(`${CASES_DIRECTORY}/${name}/body`), contentType }).value;
  const { markdown, ...metadata } = (await runConverter(document, { url: `https://site.test${path}`, contentType }))
    .value;
  if (title) expect(metadata.title).toContain(title);
  for (const expected of includes) expect(markdown).toContain(expected);
  for (const unexpected of excludes) expect(markdown).not.toContain(unexpected);
  for (const pattern of matches) expect(markdown).toMatch(new RegExp(pattern, 'm'));
});
