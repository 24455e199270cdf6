// Tests each structural rule with classifier probabilities that have the error which the rule corrects.
import { expect, test } from 'vitest';
import { PAGE_TYPES } from '../../../../../src/extract/html/main-content/page-type.ts';
import { extractWithClassifier } from '../../../../../src/extract/html/pipeline.ts';
import { OPENING, repeatMarkup, URL } from '../page-templates.ts';

const renderProse = (marker, count) => repeatMarkup(count, (i) => `<p>${marker} ${i}. ${OPENING}</p>`);

/** A block's probability is the `data-probability` of the nearest element that has one, or 0.9. */
function extractWithStubScores(pageType, html) {
  const getProbability = (node) =>
    node ? Number(node.getAttribute('data-probability') ?? getProbability(node.parent)) : 0.9;
  const scoreBlocks = ({ blocks }) => ({
    probabilities: Float32Array.from(blocks, ({ element }) => getProbability(element)),
    pageTypeProbabilities: PAGE_TYPES.map((name) => Number(name === pageType)),
  });
  return extractWithClassifier({ scoreBlocks }, `<title>Scheduling</title>${html}`, { url: URL }).markdown;
}

test('drops a list of teasers from an article, and keeps it on a listing page', () => {
  const ticker = repeatMarkup(8, (i) => `<li><a href="/n${i}">Other ${i}</a> ${OPENING}</li>`);
  const page = `<div><ul>${ticker}</ul></div><div><h1>Scheduling</h1>${renderProse('Own', 8)}</div>`;
  expect(extractWithStubScores('article', page).match(/Own|Other/g)).toEqual(Array(8).fill('Own'));
  expect(extractWithStubScores('listing', page).match(/Other/g)).toHaveLength(8);
});

test('keeps the repeated linked items of a ranking article', () => {
  const items = repeatMarkup(
    8,
    (i) => `<section><h2><a href="/p${i}">Pick ${i}</a></h2>${renderProse(`Why${i}`, 2)}</section>`,
  );
  const page = `<header><h1>Schedulers</h1></header><div>${renderProse('Own', 1)}${items}</div>`;
  expect(extractWithStubScores('article', page).match(/Why/g)).toHaveLength(16);
});

test('keeps low-probability prose inside an article, unless its class marks it as boilerplate', () => {
  const renderPage = (name) =>
    `<div><h1>Scheduling</h1>${renderProse('Own', 9)}<div class="${name}" data-probability="0.2"><div><div>${renderProse('Box', 5)}</div></div></div>${renderProse('More', 9)}</div><footer data-probability="0">Tern</footer>`;
  expect(extractWithStubScores('article', renderPage('review')).match(/Box/g)).toHaveLength(5);
  expect(extractWithStubScores('article', renderPage('newsletter'))).not.toContain('Box');
});

test.each(['topnav', 'navfooter', 'mainmenu'])('drops links in an element of class %s from documentation', (name) => {
  const links = '<a href="/a">Previous page</a> <a href="/b">Next page</a>';
  const page = `<h1>Scheduling</h1>${renderProse('Own', 20)}<div class="${name}" data-probability="0.7">${links}</div>`;
  expect(extractWithStubScores('documentation', page)).not.toContain('Next page');
});

test('keeps the summary between the title and the body of documentation', () => {
  const page = `<div><h1>tern-run</h1><p data-probability="0.3">Starts the jobs of a queue</p></div><div>${renderProse('Own', 20)}</div>`;
  expect(extractWithStubScores('documentation', page)).toContain('Starts the jobs');
});

test('drops the documentation footer, and keeps a link to further reading', () => {
  const footer = `<p><a href="/more">Next steps</a></p><h3>Was this page helpful?</h3><p><a href="/src">Edit this page</a></p>
    <a href="/a"><div>Previous</div><div>Install</div></a><a href="/b"><div>Next</div><div>Settings</div></a>`;
  expect(extractWithStubScores('documentation', `<h1>Scheduling</h1>${renderProse('Own', 3)}${footer}`)).toMatch(
    /\[Next steps\]\S+$/,
  );
});

test('keeps a low-probability table in documentation, and the content under its last heading', () => {
  const table = '<table data-probability="0.05"><tr><td>Nothing<td>No value<tr><td>Just<td>A value</table>';
  const links = '<h2>See also</h2><ul data-probability="0.05"><li><a href="/either">Either</a></ul>';
  const markdown = extractWithStubScores(
    'documentation',
    `<h1>Maybe</h1>${renderProse('Own', 9)}${table}${renderProse('More', 9)}${links}`,
  );
  expect(markdown).toContain('| Just | A value |');
  expect(markdown).toContain('## See also\n\n- [Either]');
});

test('keeps the synopsis and examples around a very long list of options', () => {
  const renderSection = (name, body) => `<div data-probability="0.1"><h2>${name}</h2><pre>${body}</pre></div>`;
  const page = `<div>${renderSection('Synopsis', 'tern run [options]')}<div>${renderProse('Option', 60)}</div>${renderSection('Examples', 'tern run --all')}</div><footer data-probability="0">Tern</footer>`;
  const markdown = extractWithStubScores('documentation', page);
  expect(markdown).toMatch(/^## Synopsis\n\n```\ntern run \[options]/);
  expect(markdown).toMatch(/tern run --all\n```$/);
});

test('keeps a side note in documentation that links to another section', () => {
  const note = `<div class="sidebar" data-probability="0.4"><p>Note. ${OPENING} See <a href="/q">the chapter on queues, workers and their limits</a>.</p></div>`;
  const page = `<div><h1>Scheduling</h1>${renderProse('Own', 9)}${note}${renderProse('More', 9)}</div>`;
  expect(extractWithStubScores('documentation', page)).toContain('Note.');
});

test('drops the labels in a menu together with its links', () => {
  const items = repeatMarkup(9, (i) => `<div><div><a href="/t${i}">type traits ${i}</a></div><div>(C++11)</div></div>`);
  const page = `<h1>Scheduling</h1><div class="navbar" data-probability="0.85">${items}</div>${renderProse('Own', 20)}`;
  expect(extractWithStubScores('documentation', page)).not.toMatch(/traits|C\+\+/);
});
