import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { jsonFormat } from '../../../../src/hosts/install/json.ts';
import { findServerEntry, setServerEntry } from '../../../../src/hosts/install/server-entry.ts';
import { tomlFormat } from '../../../../src/hosts/install/toml.ts';

const ENTRY = { command: 'C:\\Program Files\\node "é"', args: ['$HOME', 'mcp'] };
const findComments = (text) => text.match(/note\d*/g) ?? [];

describe.each([
  [jsonFormat, '{\n  "servers": {\n    "a": {"command": "x"}\n  }\n}\n'],
  [
    jsonFormat,
    '{\r\n\t// note\r\n\t"theme": "x", /* note */\r\n\t"servers": { // note\r\n\t\t// note\r\n\t\t"a": {}, // note\r\n\t},\r\n}',
  ],
  [jsonFormat, '{"a":1,"servers":{"b":{"url":"http://x//y"}}}'],
  [jsonFormat, '{"a":1}'],
  [jsonFormat, '{\n  "servers": {\n    // note\n  }\n}'],
  [jsonFormat, '{}'],
  [tomlFormat, ''],
  [tomlFormat, 'model = "x" # note'],
  [tomlFormat, '# note\r\nmodel = "x"\r\n\r\n[servers.a]\r\ncommand = "y" # note\r\n\r\n# note\r\n'],
  [tomlFormat, 'text = """\n[servers.lookglass]\ncommand = "no"\n"""\n[servers]\na = { command = "y" }\n'],
])('file %#', (format, text) => {
  const addEntry = () => setServerEntry(format, text, 'servers', ENTRY);

  test('gets the entry, and keeps its line endings and comments', () => {
    expect(findServerEntry(format, addEntry(), 'servers')).toEqual(ENTRY);
    expect(findComments(addEntry())).toEqual(findComments(text));
    expect(addEntry()).not.toMatch(text.includes('\r') ? /[^\r]\n/ : /\r/);
    expect(setServerEntry(format, addEntry(), 'servers', ENTRY)).toBe(addEntry());
  });

  test('is restored when the entry is removed', () => {
    const removed = setServerEntry(format, addEntry(), 'servers', undefined);
    expect(text === '{}' ? removed.replace(/\s/g, '') : removed).toBe(text);
  });
});

test.each([
  [jsonFormat, '{"servers": {"a": {}, // note\n "lookglass": {"command": "old", /* note */ "trust": true}}}'],
  [
    tomlFormat,
    '[servers."lookglass"] # note\ncommand = "old" # note\ntrust = true\n[servers.a]\n[servers.lookglass.env]\nA = "1"\n',
  ],
])("an update preserves the user's keys in the entry, and a removal deletes the whole entry (%#)", (format, text) => {
  const updated = setServerEntry(format, text, 'servers', ENTRY);
  expect(findServerEntry(format, updated, 'servers')).toMatchObject({ ...ENTRY, trust: true });
  expect(findComments(updated)).toEqual(findComments(text));
  expect(format.parseText(setServerEntry(format, updated, 'servers', undefined))).toEqual({ servers: { a: {} } });
});

test.each([
  [jsonFormat, '{\n"a": 1\n"b": 2}', 'not valid JSON (line 3)'],
  [jsonFormat, '[]', 'a top level that is not an object'],
  [jsonFormat, '{"servers": []}', 'a "servers" that is not an object'],
  [jsonFormat, '{"servers": {}, "servers": {"a": {}}}', 'cannot be edited safely'],
  [tomlFormat, 'a = 1\nb = ', 'not valid TOML (line 2)'],
  [tomlFormat, 'servers = { a = { command = "x" } }', 'cannot be edited safely'],
])('file %# is rejected', (format, text, cause) => {
  expect(() => setServerEntry(format, text, 'servers', ENTRY)).toThrow(cause);
});

test('a JSON edit succeeds and preserves comments, for any position of comments and commas', async () => {
  const separator = fc.constantFrom('', ' ', '\n  ', ' // note\n', '/* note */', '\n// note {\n', '/* note, */\n');
  const names = fc.shuffledSubarray(['a', 'b', 'lookglass']);
  await fc.assert(
    fc.property(names, fc.iterator(separator, { minLength: 50 }), fc.boolean(), (keys, separators, trailing) => {
      const nextSeparator = () => separators.next().value;
      const members = keys.map((key) => `${nextSeparator()}"${key}": {}${nextSeparator()}`).join(',');
      const text = `${nextSeparator()}{${nextSeparator()}"servers":${nextSeparator()}{${members}${trailing && members ? ',' : ''}${nextSeparator()}}${nextSeparator()}}${nextSeparator()}`;
      const addEntry = setServerEntry(jsonFormat, text, 'servers', ENTRY);
      const removed = setServerEntry(jsonFormat, addEntry, 'servers', undefined);
      expect([
        findServerEntry(jsonFormat, addEntry, 'servers'),
        findServerEntry(jsonFormat, removed, 'servers'),
      ]).toEqual([ENTRY, undefined]);
      expect([findComments(addEntry), findComments(removed)]).toEqual([findComments(text), findComments(text)]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
