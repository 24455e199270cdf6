import { stemWord } from '../../text/terms.ts';
import { getTechnicalStems } from './everyday-words.ts';

/** Words that programmers and documentation use for the same thing, which the general English lexicon lacks. */
const SYNONYM_GROUPS = `delete remove drop erase unset discard evict
create new make build construct instantiate
add append insert push register
get fetch retrieve obtain lookup
configure config setting option
cancel abort interrupt stop terminate kill
close shutdown dispose release cleanup
start begin launch spawn
run execute invoke call
error exception failure fail throw raise panic reject
timeout deadline expire
expire expiry expiration ttl stale age
wait sleep delay block await
retry attempt backoff
skip ignore exclude omit leave
disable off suppress silence quiet prevent
hide mask redact censor sensitive secret
enable allow permit
serialize dump encode marshal stringify
deserialize parse decode unmarshal load
convert transform cast coerce
validate check verify assert
list array slice vec sequence collection
map dict dictionary record
string str text
integer int number numeric
float double decimal
boolean bool
null nil none undefined
missing absent undefined lack unknown
literal escape quote verbatim
index position nth offset
window overlapping sliding adjacent consecutive
return result
flag option switch
reset refresh update renew
big large huge
several multiple repeated
secure safe sanitize
fast performance efficient
reject refuse forbid disallow deny
function fn func callback closure lambda
argument arg parameter param
field attribute property member
directory dir folder
wildcard glob pattern
regex regexp pattern
certificate cert ca tls ssl
authentication auth credential login
environment env
maximum max limit cap
minimum min
length len size count
concurrent parallel simultaneous
asynchronous async
synchronous sync blocking
copy clone duplicate
merge combine join concat
split partition chunk batch
sort order
random rand rng
iterate loop each
initialize init setup
hook callback listener handler
middleware interceptor
unknown extra unrecognized additional
required mandatory force
default fallback
deprecated obsolete
rename alias
immutable readonly frozen
unique distinct dedup
cache memoize
print output write display
whole entire full
periodic interval repeat
url uri
database db
context ctx
message msg
command cmd
request req
response reply
temporary temp tmp
whitespace space
custom own`;

let synonymsByStem: Map<string, string[]> | undefined;

/** Returns the stems that share a group with `stem`, and the technical terms for it. */
export function getSynonyms(stem: string): string[] {
  if (!synonymsByStem) {
    synonymsByStem = new Map();
    for (const line of SYNONYM_GROUPS.split('\n')) {
      const stems = line.split(' ').map(stemWord);
      for (const member of stems)
        synonymsByStem.getOrInsert(member, []).push(...stems.filter((other) => other !== member));
    }
  }
  return [...(synonymsByStem.get(stem) ?? []), ...getTechnicalStems(stem)];
}
