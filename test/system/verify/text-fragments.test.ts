import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createWeb } from '../../../src/index.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';

const SPACER = '<p style="height: 3000px">Something else stands here, to keep the parts of this page well apart.</p>';
/** Each case is a claim, and HTML that has the supporting sentence in the element with the id `here`. */
const CASES = {
  'a sentence': [
    'The idle timeout is 30 seconds.',
    '<p id="here">Pools rest. The idle timeout is 30 seconds. Then they close.</p>',
  ],
  'markup, commas and hyphens': [
    'Set keep-alive, then call pool.close() at 100% load & wait.',
    '<p id="here">Set <em>keep-alive</em>, then call\n  <a href="/api"><code>pool.close()</code></a> at 100%&nbsp;load &amp; “wait”.</p>',
  ],
  'a long sentence that starts like an earlier one': [
    'When the pool is full and a caller asks for one more connection, the caller waits in a queue of 64 places.',
    `<p>When the pool is full and a caller asks for statistics, they are sampled, which keeps the cost of asking low.</p>${SPACER}
    <p id="here">When the pool is full and a caller asks for one more connection, the caller waits in a queue of 64 places.</p>`,
  ],
  'a footnote mark': [
    'The depot was built in 1912 by the harbour board.',
    '<p id="here">The depot<sup><a href="#n1">[1]</a></sup> was built in 1912 by the harbour board.</p>',
  ],
  'a table row': [
    '`minIdle` is 2, measured per shard.',
    `<table><tr><th>Option<th>Default<th>Scope<tr><td>maxIdle<td>9<td>Measured per shard</table>${SPACER}
    <table><tr><th>Option<th>Default<th>Scope<tr id="here"><td>minIdle<td>2<td>Measured per shard</table>`,
  ],
  'a line of code': [
    'Call `pool.warmUp({ shards: 4 })`.',
    '<pre id="here"><code>const pool = open();\n  <b>await</b> pool.warmUp({ shards: 4 });</code></pre>',
  ],
  'a script without spaces': [
    '连接池默认最多保持200个连接。',
    '<p id="here">这是介绍。连接池默认最多保持200个连接，空闲连接会被关闭。</p>',
  ],
};

let browser: Awaited<ReturnType<typeof chromium.launch>>;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
});
afterAll(() => browser.close());

test.each(Object.entries(CASES))('Chromium scrolls to %s', async (_name, [claim, markup]) => {
  const { url } = await startServer(
    createFixedHandler(`<!doctype html><title>Guide</title><article>${SPACER}${markup}${SPACER}</article>`),
  );
  const web = createWeb({ allowHosts: [new URL(url).host] });
  const page = await browser.newPage();
  onTestFinished(() => Promise.all([web.close(), page.close()]));
  const { claims } = await web.verify(`${claim} [${(await web.fetch(url, { view: 'whole' })).id}]`);
  expect(claims).toMatchObject([{ verdict: 'supported' }]);
  await page.goto(claims[0].link);
  const isInView = () =>
    page
      .locator('#here')
      .evaluate((element) => Math.abs(element.getBoundingClientRect().top - innerHeight / 2) < innerHeight / 2);
  await expect.poll(isInView, { timeout: 20_000 }).toBe(true);
});
