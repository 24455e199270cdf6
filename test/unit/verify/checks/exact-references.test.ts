import { expect, test } from 'vitest';
import { checkClaim } from '../../../../src/index.ts';
import { evaluateClaim } from '../../../../src/verify/checks/check-claim.ts';
import { stripVersionScope } from '../../../../src/verify/checks/version-scope.ts';
import { SentenceIndex } from '../../../../src/verify/evidence/sentence-index.ts';

const API = `The full URL of the server is \`https://shop.example/api/v3\`.

\`POST /pet/{petId}/uploadImage\` uploads an image.

The settings are read from \`config/server/app.toml\`.`;

test.each([
  ['The full URL of the server is `https://shop.example/api/v3`.', 'supported'],
  ['The full URL of the server is `https://shop.example/api/v3/`.', 'supported'],
  ['`POST /pet/{petId}/uploadImage` uploads an image.', 'supported'],
  ['The full URL of the server is `https://shop.example/api`.', 'unconfirmed'],
  ['The full URL of the server is `https://shop.example/v3/api`.', 'unconfirmed'],
  ['The full URL is `https://shop.example/api/v3/pet/{petId}/uploadImage`.', 'unconfirmed'],
  ['`POST /api/v3/pet/{petId}/uploadImage` uploads an image.', 'unconfirmed'],
  ['`POST /pet/uploadImage` uploads an image.', 'unconfirmed'],
  ['The settings are read from `config/app.toml`.', 'unconfirmed'],
])('the URL or path in %j is %s', (claim, verdict) => {
  expect(checkClaim(claim, API).verdict).toBe(verdict);
});

test.each([', ', '\n- '])('a name in a list separated by %j is not reported as a similar name', (separator) => {
  const names = ['Command.addHelpOption', 'Command.helpCommand', 'Help.boxWrap'].join(separator);
  const changes = `## New declarations\n\n- ${names}\n\n## Changed signatures\n\n- Command.addHelpCommand: \`addHelpCommand(cmd: Command)\``;
  const { verdict, problems } = checkClaim('It adds `Command.helpCommand`.', changes);
  expect(verdict).toBe('unconfirmed');
  expect(problems.filter(({ found }) => found)).toEqual([]);
});

const README = '#### retries\n\nType: `number`\nDefault: `10`\n\nThe maximum number of attempts.';

test.each([
  ['In p-retry 6.2.0, `retries` defaults to 10.', 'p-retry 6.2.0', README, true],
  ['`retries` defaults to 10 in version 6.2.0.', 'example.com p retry@6.2.0 readme.md', README, true],
  ['In p-retry 6.2.0, `retries` defaults to 3.', 'p-retry 6.2.0', README, false],
  ['In p-retry 6.3.0, `retries` defaults to 10.', 'p-retry 6.2.0', README, false],
  ['`retries` was added in 6.2.0.', 'p-retry 6.2.0', '`retries` was added in 5.0.0.', false],
])('%j, with the title %j and the text %j, is supported: %s', (text, title, markdown, isSupported) => {
  const { verdict } = evaluateClaim({ text, form: 'prose' }, [new SentenceIndex(markdown, [title])]);
  expect(verdict === 'supported').toBe(isSupported);
});

test('keeps the version in a claim about a source of several versions', () => {
  const claim = 'In p-retry 6.2.0, `retries` defaults to 10.';
  expect(stripVersionScope(claim, [new SentenceIndex(`## 5.0.0\n\n${README}`, ['p-retry 6.2.0'])])).toBe(claim);
  expect(stripVersionScope(claim, [new SentenceIndex(README, ['p-retry 5.0.0..6.2.0'])])).toBe(claim);
});

const TABLES = `### 4.2 Model comparison

Table 2: Results.

| Model | Params | BLEU | Latency (ms) |
| --- | --- | --- | --- |
| Baseline | 65 | 27.3 | 120 |
| Large | 213 | 28.4 | 340 |
| Large distilled | 22 | 25.1 | 45 |

## 5 Sales

| Region | Q1 | Q2 |
| --- | --- | --- |
| North | 120 | 135 |
| South | 98 | 101 |`;

test.each([
  ['The Large model has a BLEU of 27.3.', '28.4'],
  ['The Large model has a BLEU of 213.', '28.4'],
  ['The Large model has a BLEU of 4.2.', '28.4'],
  ['In Table 2, Large distilled scores 28.4 on BLEU.', '25.1'],
  ['Baseline has a latency of 45 ms.', '120'],
  ['North sold 135 in Q1.', '120'],
  ['Q2 sales for South were 5.', '101'],
])('%j is a mismatch with the cell %s', (claim, found) => {
  expect(checkClaim(claim, TABLES)).toMatchObject({ verdict: 'mismatch', problems: [{ kind: 'number', found }] });
});

test.each([
  'The Large model has a BLEU of 28.4.',
  'Large distilled has a BLEU of 25.1.',
  'The Large model has a BLEU of about 28.',
  'Baseline has a latency of 0.12 seconds.',
  'The Large model has 213 params and the best BLEU.',
  'North sold 120 in Q1.',
])('%j agrees with its cell', (claim) => {
  expect(checkClaim(claim, TABLES).verdict).toMatch(/^(?:supported|unconfirmed)$/);
});
