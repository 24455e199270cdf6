import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasUrlCredentials, stripCredentialsFromText, stripUrlCredentials } from '../../../src/core/url-credentials.ts';

const JWT = `${btoa('{"alg":"HS256"}')}.${btoa('{"sub":"12345"}')}.c2lnbmF0dXJl`;

test.each([
  ['/a?access_token=x', '/a'],
  ['/a?accessToken=x&page=2', '/a?page=2'],
  ['/a?q=a%20b+c&api-key=x&token=hunter2#part', '/a?q=a%20b+c#part'],
  ['/a?token=hunter2&password=x&q=1', '/a?q=1'],
  ['/a?access%5Ftoken=x', '/a'],
  ['/a?X-Amz-Credential=A%2F1&X-Amz-Date=2026&X-Amz-Signature=f0&X-Amz-Security-Token=t', '/a?X-Amz-Date=2026'],
  ['/a?sv=2024&sig=abc%2Bdef%3D', '/a?sv=2024'],
  ['/a?Expires=1&Signature=x~y_&Key-Pair-Id=K2', '/a?Expires=1'],
  ['/a?private_token=x&client_secret=y', '/a'],
  ['/a?key=3f9a1c7e5b2d48a6', '/a'],
  ['/a?key=550e8400-e29b-41d4-a716-446655440000', '/a'],
  ['/a?code=QwErTyUiOpAsDfGhJk&state=1', '/a?state=1'],
  ['/a;jsessionid=0A1B?q=1', '/a?q=1'],
  ['/a#access_token=x&expires_in=60', '/a#expires_in=60'],
  ['/#/view?token=hunter2', '/#/view'],
  ['/a?next=https%3A%2F%2Fb.test%2F%3Ftoken%3Dhunter2&q=1', '/a?q=1'],
  [`/a?t=${JWT}`, '/a'],
  [`/share/${JWT}/view`, '/share/REDACTED/view'],
  [`/bot1234567:${'aB3'.repeat(11)}/getMe`, '/botREDACTED/getMe'],
])('strips the credentials of %s', (path, expected) => {
  expect(hasUrlCredentials(`https://a.test${path}`)).toBe(true);
  expect(stripUrlCredentials(`https://a.test${path}`)).toBe(`https://a.test${expected}`);
});

test.each([
  '?key=title',
  '?key=PROJ-1234',
  '?key=spring.datasource.hikari.maximumPoolSize',
  '?key=utf8_general_ci',
  '?sort_key=createdAtDescending',
  '?page_token=2',
  '?pageToken=CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA',
  '?continuation-token=1ueGcxLPRx1Tr',
  '?code=404',
  '?code=fn+main()+%7B+let+x1y2%3A+u8a3%3B+%7D',
  '?code=ERR_INVALID_ARG_TYPE',
  '?token=ETH',
  '?token=',
  '?show_password=true',
  '?q=access_token',
  '?id=3f9a1c7e5b2d48a63f9a1c7e5b2d48a6',
  '?v=dQw4w9WgXcQ&author=a1b2c3d4e5f6g7',
  'docs/access_token#password',
  'commit/3f9a1c7e5b2d48a63f9a1c7e5b2d48a63f9a1c7e',
  '@scope/name#:~:text=token',
  '#:~:text=api%20key',
])('%s has no credentials', (path) => {
  const href = `https://a.test/${path}`;
  expect([hasUrlCredentials(href), stripUrlCredentials(href)]).toEqual([false, href]);
});

test('strips the credentials of every URL in a text', () => {
  expect(stripCredentialsFromText('403 for "https://u:p@a.test/x?token=hunter2&v=1" and b.test/y?api_key=x now')).toBe(
    '403 for "https://a.test/x?v=1" and b.test/y now',
  );
});

test('keeps exactly the ordinary parameters, in any order', async () => {
  const parameter = fc.constantFrom('q=1', 'key=title', 'a=%2F', 'flag', 'token=hunter2', 'password=x');
  const property = fc.property(fc.array(parameter, { minLength: 1 }), (parameters) => {
    const ordinary = parameters.filter((text) => !/^(token|password)/.test(text));
    const strippedUrl = stripUrlCredentials(`https://a.test/p?${parameters.join('&')}#top`);
    expect(strippedUrl).toBe(`https://a.test/p${ordinary.length > 0 ? '?' : ''}${ordinary.join('&')}#top`);
  });
  await fc.assert(property, { seed: 1 });
});
