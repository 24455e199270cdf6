import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { getDataPath, importScorer } from '../../eval/data-directory.ts';
import { resolveConfig } from '../../src/config/settings.ts';
import { CallContext } from '../../src/core/call-context.ts';
import { createDocumentWorkerPool } from '../../src/core/worker-pool.ts';
import { convertPage } from '../../src/fetch/convert-page.ts';
import { createWeb } from '../../src/index.ts';
import { createFixedHandler, startServer } from '../support/server.ts';

const SAMPLES_DIRECTORY = getDataPath('samples/services');
const CHALLENGE_SAMPLES = [
  ...readdirSync(join(SAMPLES_DIRECTORY, 'challenges')).map((name) => `challenges/${name}`),
  'duckduckgo/html-challenge.html',
  'duckduckgo/lite-challenge.html',
  'brave-html/challenge.html',
];

async function fetchSample(name, status) {
  const site = await startServer(createFixedHandler(readFileSync(join(SAMPLES_DIRECTORY, name)), 'text/html', status));
  const result = await createWeb({ allowHosts: ['127.0.0.1'], readers: ['direct'], retries: 0 }).fetch(site.url);
  return [result.status, result.reason, site.requests.length];
}

test.each(CHALLENGE_SAMPLES.flatMap((name) => [200, 202, 401, 403, 429, 503].map((status) => [name, status])))(
  '%s with status %i is blocked',
  async (name, status) => expect(await fetchSample(name, status)).toEqual(['could_not_look', 'blocked', 1]),
);

test('a recorded app shell fails with needs_browser', async () => {
  expect(await fetchSample('duckduckgo/js-shell.html', 200)).toEqual(['could_not_look', 'needs_browser', 1]);
});

test('no readable page of the corpora is classified as a bot challenge, an app shell or a redirect', async () => {
  const { pages } = await importScorer('score-pages.mjs');
  const runtime = { config: resolveConfig({}), workers: createDocumentWorkerPool() };
  onTestFinished(() => runtime.workers.close());
  const misclassified = [];
  let pageCount = 0;
  for (const corpus of ['wcxb', 'multilingual', 'news']) {
    for (const page of pages(getDataPath('corpora/pages', corpus))) {
      const url = new URL(URL.canParse(page.url) ? page.url : 'https://site.test/');
      const rawPage = {
        url,
        status: 200,
        headers: { 'content-type': 'text/html; charset=utf-8' },
        body: Buffer.from(page.html),
      };
      const result = await CallContext.run(60_000, {}, (call) => convertPage(rawPage, 'direct', runtime, call));
      pageCount++;
      // Some corpus pages are bot challenges or app shells. Their labels are empty or the challenge's text.
      const label = page.text ?? page.with.join(' ');
      const isReadable = label.trim() !== '' && !label.includes('has set up Anubis');
      const classification = result.ok ? result.value.url : result.reason !== 'no_text' && result.reason;
      if (isReadable && classification) misclassified.push(`${corpus} ${page.id}: ${classification}`);
    }
  }
  expect([pageCount, misclassified]).toEqual([2083, []]);
});
