import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { indexFiles } from '../../../src/packages/documents/index-files.ts';
import { selectIndexedFiles } from '../../../src/packages/documents/select-files.ts';

const indexFile = (path, text) => indexFiles(new Map([[path, text]]));

/** `expected` has each declaration as `NAME:LINE`, in parentheses if it is private. `passage` is part of one section. */
test.each([
  [
    'a.d.ts',
    `export interface Options {
  /**
   * Milliseconds to wait.
   * @default 10
   */
  timeout?: number;
  hooks: {
    /** Runs first. */
    before?: () => void;
  };
}
export declare function open<T>(
  path: string,
  options?: Options,
): Promise<T>;
export class Pool {
  private size;
}`,
    'Options:1 Options.timeout:6 Options.hooks:7 Options.hooks.before:9 open:12 Pool:16 (Pool.size:17)',
    '```ts\ntimeout?: number;\n```\nMilliseconds to wait.\n@default 10',
  ],
  [
    'a.js',
    `/*! Copyright */
(function () {
  /** Sends the body. */
  res.send = function send(body) {
    const local = 1;
    if (body) { return; }
  };
})();`,
    'res.send:4',
    '```js\nres.send = function send(body)\n```\nSends the body.',
  ],
  [
    'a.rs',
    `//! The crate.
cfg_rt! {
    /// Spawns it.
    ///
    /// \`\`\`
    /// # hidden();
    /// spawn();
    /// \`\`\`
    #[deprecated(
        note = "use run"
    )]
    pub fn spawn<F>(future: F)
    where
        F: Send,
    {
        let local = 1;
    }
}
impl<T: Into<Vec<u8>>> Pool<T> {
    pub const fn new() -> Self { todo!() }
    pub(crate) fn grow(&self) {}
}
#[cfg(test)]
pub mod tests {
    pub fn helper() {}
}`,
    'spawn:12 Pool.new:20 (Pool.grow:21) (tests:24) (tests.helper:25)',
    ')]\npub fn spawn<F>(future: F)\nwhere\n    F: Send,\n```\nSpawns it.\n\n```\nspawn();\n```',
  ],
  [
    'a.go',
    `// Copyright

// Package pool pools.
package pool

const (
	// Fast skips checks.
	Fast = iota
	slow
)

type Config struct {
	// MaxConns is the limit.
	MaxConns int32
}

// Close closes it.
func (p *Pool[T]) Close() {
	// A remark.
	x := 1
}`,
    'Fast:8 (slow:9) Config:12 Config.MaxConns:14 Pool.Close:18',
    'Package pool pools.',
  ],
  [
    'A.java',
    `public final class Lists
    extends Base
{
  /**
   * Returns {@code List<T>} views. See {@link #of(int) of}.
   *
   * <pre>{@code
   * partition(list, 2);
   * }</pre>
   */
  @Beta
  public static <T extends @Nullable Object> List<List<T>> partition(List<T> list) {
    int local = 1;
  }
  private int size;
  public enum Mode {
    /** Strict. */
    STRICT(true),
  }
}`,
    'Lists:1 Lists.partition:12 (Lists.size:15) Lists.Mode:16 Lists.Mode.STRICT:18',
    'Returns `List<T>` views. See of.\n\n```java\npartition(list, 2);\n```',
  ],
  [
    'A.kt',
    `class Builder internal constructor() {
  /** Sets the timeout. */
  fun timeout(ms: Long) = apply {
    val local = 1
  }
  internal var size = 1
}`,
    'Builder:1 Builder.timeout:3 (Builder.size:6)',
    'Sets the timeout.',
  ],
  [
    'a.py',
    `"""The module."""
TEMPLATE = """
def not_code():
"""
class Client(Base):
    """A client.

    Usage
    ~~~~~
    Call it.
    """
    strict: bool = False
    """Rejects unknown keys."""

    @property
    async def send(
        self,  # a comment with (
        title: Annotated[str, Doc("""The title.""")] = "",
    ) -> None:
        def local(): ...
    def _close(self): ...`,
    'TEMPLATE:2 Client:5 Client.strict:12 Client.send:16 Client.send(title):16 (Client._close:21)',
    '```python\ntitle: str\n```\nThe title.',
  ],
])('indexFiles finds the declarations of %s', (path, source, expected, passage) => {
  const { declarations, sections } = indexFile(path, source);
  const formatDeclaration = ({ name, line, isPublic }) => (isPublic ? `${name}:${line}` : `(${name}:${line})`);
  expect(declarations.map(formatDeclaration).join(' ')).toBe(expected);
  expect(sections.map(({ text }) => text)).toContainEqual(expect.stringContaining(passage));
  expect(JSON.stringify(sections)).not.toContain('Copyright');
});

test('indexFiles gives each entry of an option list its own section and line', () => {
  const description = 'A description that is long enough for the entry to be an answer without its neighbors.';
  const { sections } = indexFile(
    'README.md',
    `# API ![badge](a.svg)\n\n* \`depth\` ${description}\n* \`ignored\` ${description}\n`,
  );
  expect(sections.map(({ label, line }) => `${label}:${line}`)).toEqual(['API › depth:3', 'API › ignored:4']);
});

test('any source gives sections whose lines exist', () => {
  const tokens = [
    '\n',
    '\n  ',
    '/**',
    '*/',
    '///',
    '"""',
    '"',
    '(',
    ')',
    '{',
    '}',
    'class A',
    'def f',
    'pub fn f',
    'func f',
    '@a',
    '#[',
    ':',
    ' ',
  ];
  const source = fc.array(fc.constantFrom(...tokens), { maxLength: 40, size: 'max' }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.constantFrom('a.ts', 'a.rs', 'a.go', 'a.java', 'a.kt', 'a.py', 'a.rst'), source, (path, text) => {
      const lines = indexFile(path, text).sections.map(({ line }) => line);
      expect(lines.filter((line) => line < 1 || line > text.split('\n').length)).toEqual([]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('selectIndexedFiles skips tests, copies and project documents, and counts oversized files', () => {
  const paths = [
    'README.md',
    'AGENTS.md',
    'LICENSE.md',
    'docs/security.md',
    'a.d.ts',
    'a.d.cts',
    'a.min.js',
    'test/a.js',
    'lib/a.js',
    'a.js.map',
  ];
  const entries = [...paths.map((path) => ({ path, size: 1 })), { path: 'huge.d.ts', size: 1e8 }];
  const selection = selectIndexedFiles('npm', entries);
  expect(selection.entries.map(({ path }) => path)).toEqual(['README.md', 'docs/security.md', 'a.d.ts', 'lib/a.js']);
  expect(selection.omittedCount).toBe(1);
});
