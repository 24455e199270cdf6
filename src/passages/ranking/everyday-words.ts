// A question in a developer's own words describes a symptom or a goal, and the documentation names the mechanism.
import { stemWord } from '../../text/terms.ts';

/** Each line maps everyday words, before the colon, to the terms that documentation uses for them. */
const TECHNICAL_TERMS = `hang freeze stuck stall: deadlock block timeout
forever endless: indefinitely infinite
crash die: abort terminate segfault fatal
refuse reject complain: deny error fail forbidden
broken wrong bad: invalid incorrect corrupt
slow sluggish: performance expensive overhead
fast faster quick speed: performance efficient optimize
big huge: large size
small tiny shrink: size reduce compact
long: length
short shorten: length truncate abbreviate
hole: gap
missing absent blank: null empty omitted
lose lost vanish disappear: discard drop loss
leak reveal: expose disclose
hide: suppress mask omit
keep remember survive: preserve persist retain
save: store persist write
forget: clear reset expire
undo: revert restore reset rollback
change alter edit tweak: modify update override
replace swap: override substitute
choose pick decide: select specify determine
tell: specify indicate notify
see show look: display view list
find locate: search lookup match
notice watch: detect monitor
prevent forbid ban stop: disable disallow deny restrict
let: allow enable
protect guard: secure restrict prevent
secret: password credential sensitive
visitor: client user
person people somebody someone: user
belong: owned owner
machine computer box: host server
program: process application command
app: application
executable: binary
library: package dependency module
job: task queue
worker: consumer process thread
item entry: element record result
piece part: chunk segment substring
text: string
letter: character
capital: uppercase case
id: identifier key
name: identifier
link: url href reference
address: url ip host
send forward: redirect submit transmit
talk: connect communicate
finish: complete exit
quit leave: exit
restart: reload
old stale outdated: expired obsolete previous
newest: latest
past earlier: previous history
later: defer delay lazy
twice again: duplicate repeat
together: combine group atomic
several: multiple
different: separate override conditional
same: identical equal duplicate
every: all each
rule: constraint policy
check: test
compare: equal comparison diff
clean tidy: sanitize normalize purge
unsafe dangerous malicious: untrusted security
fake: mock stub
try: test attempt
print: stdout log
picture photo: image
language: locale translation
clock: time timezone
memory ram: heap allocation
disk: storage file
reuse: cache pool persistent
share: common inherit
attach: associate bind
wrap: enclose decorate
grow: resize increase
automatic auto: implicit generated
increment: sequence serial
reformat: format whitespace
upload: multipart file
compress: gzip deflate
encrypt: cipher tls
schedule: periodic timer cron`;

/** Phrases whose words are stop words, or mean something else alone. */
const PHRASES: [pattern: RegExp, terms: string][] = [
  [/\bhow many\b/, 'number size'],
  [/\bhow (?:long|big|large) (?:can|may)\b/, 'maximum length'],
  [/\bhow often\b/, 'interval'],
  [/\b(?:at most|up to|no more than|too (?:many|much|big|large))\b/, 'maximum'],
  [/\bat least\b/, 'minimum'],
  [/\b(?:cut|cuts|chop|chopped) (?:off|short)\b/, 'truncated'],
  [/\b(?:turn|turns|turned|switch|shut) (?:\w+ )?off\b/, 'disable'],
  [/\b(?:turn|turns|turned|switch) (?:\w+ )?on\b/, 'enable'],
  [/\b(?:get rid of|throw away|thrown away)\b/, 'remove'],
  [/\b(?:at the same time|at once|side by side)\b/, 'concurrently'],
  [/\b(?:more than one|a lot|lots of)\b/, 'multiple large'],
  [/\b(?:in place of|instead of)\b/, 'override'],
  [/\b(?:give|gives|giving) up\b|\btak(?:es?|ing) too long\b|\bhow long\b[^.?]{0,60}\b(?:take|wait)s?\b/, 'timeout'],
  [/\bbetween \S+ and \S+|\bfrom \d+ to \d+/, 'range'],
  [/\b(?:come|comes|get|give|gives|send|sends) back\b/, 'return'],
  [/\b(?:leave|leaves|left) out\b|\bsee past\b/, 'ignore'],
  [/\b(?:find|figure|work) out\b/, 'determine'],
  [/\b(?:run|runs|ran|running) out of\b/, 'exhausted'],
  [/\b(?:log|logged|sign|signed)[ -]in\b/, 'authenticated'],
  [/\b(?:upper|lower) ?case\b/, 'case sensitive'],
  [/\b(?:right|straight) away\b/, 'immediately'],
  [/\bwhere in the (?:file|input|text|source|string)\b/, 'line position'],
  [/\bon the fly\b/, 'dynamically'],
  [/\bby hand\b/, 'manually'],
  [/\b(?:ahead of time|in advance)\b/, 'preload'],
  [/\ball or nothing\b/, 'atomic'],
  [/\bone (?:at a time|by one)\b/, 'sequentially'],
];

/** Words that a question needs for its grammar, and that say little about its topic. */
const FILLER_WORDS = `use get make let want need see show find come go take give put tell try work happen keep look know
say ask way thing something anything everything lot one two several another different particular certain specific
every still even really actually always ever never without though already back able possible instead rather moment`;

let fillerStems: Set<string> | undefined;
let termsByStem: Map<string, string[]> | undefined;

const stemWords = (words: string): string[] => words.trim().split(/\s/).map(stemWord);

/** In a query of few terms every word is a keyword, as in "git show format". */
export function isFillerStem(stem: string, queryTermCount: number): boolean {
  fillerStems ??= new Set(stemWords(FILLER_WORDS));
  return queryTermCount > 4 && fillerStems.has(stem);
}

/** Returns the stems of the technical terms for an everyday word. */
export function getTechnicalStems(stem: string): string[] {
  termsByStem ??= new Map(
    TECHNICAL_TERMS.split('\n').flatMap((line) => {
      const [words = [], terms = []] = line.split(':').map(stemWords);
      return words.map((word) => [word, terms]);
    }),
  );
  return termsByStem.get(stem) ?? [];
}

/** Appends the technical terms for the everyday phrases in `query`. */
export const expandPhrases = (query: string): string =>
  [query, ...PHRASES.filter(([pattern]) => pattern.test(query.toLowerCase())).map(([, terms]) => terms)].join(' ');
