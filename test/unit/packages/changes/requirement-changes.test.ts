import { expect, test } from 'vitest';
import {
  describeAddedDependencies,
  formatRequirementChanges,
} from '../../../../src/packages/changes/requirement-changes.ts';

const createFiles = (path, text) => new Map([[path, text]]);

test.each([
  [
    'npm',
    'package.json',
    '{"engines":{"node":">=16"}}',
    '{"engines":{"node":">=22"}}',
    '`engines.node` was `>=16` and is now `>=22`',
  ],
  ['npm', 'package.json', '{}', '{"type":"module"}', '`type` was unset and is now `module`'],
  ['npm', 'package.json', '{"peerDependencies":{"a":"1"}}', '{}', '`peerDependencies.a` was `1` and is now unset'],
  [
    'pypi',
    'a-1.dist-info/METADATA',
    'Requires-Python: >=3.8\r\n',
    'Requires-Python: >=3.10\n',
    '`Requires-Python` was `>=3.8` and is now `>=3.10`',
  ],
  [
    'cargo',
    'Cargo.toml',
    'rust-version = "1.70"',
    'rust-version = "1.85"',
    '`rust-version` was `1.70` and is now `1.85`',
  ],
  ['golang', 'go.mod', 'module a\ngo 1.21\n', 'module a\ngo 1.24\n', '`go` was `1.21` and is now `1.24`'],
])('reports a changed requirement of %s in %s', (type, path, oldText, newText, expected) => {
  const [oldFiles, newFiles] = [createFiles(path, oldText), createFiles(path, newText)];
  expect(formatRequirementChanges(type, oldFiles, newFiles)).toBe(`## Changed requirements\n\n- ${expected}`);
  expect(formatRequirementChanges(type, newFiles, newFiles)).toBe('');
});

test('names the new dependencies that a removed declaration may have moved to', () => {
  const oldFiles = createFiles('package.json', '{"dependencies":{"a":"1"}}');
  const newFiles = createFiles('package.json', '{"dependencies":{"a":"2","router":"1"}}');
  expect(describeAddedDependencies(oldFiles, newFiles)).toMatch(/such as `router`\.$/);
  expect(describeAddedDependencies(newFiles, oldFiles)).toBe('');
});
