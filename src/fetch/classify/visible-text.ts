// Line-level heuristics that bot challenge and app shell detection share.

/** The longest known challenge page, that of Anubis, has 1,400 characters in English. */
export const MAX_CHALLENGE_CHARS = 2000;
export const MAX_APP_SHELL_CHARS = 20_000;

/** A request to enable JavaScript, or a placeholder for content that a script will load. */
export const SCRIPT_NOTICE_PATTERN = new RegExp(
  [
    /\b(enable|turn on|activate|requires?|needs?|without|aktivieren|activer|activa|habilita)\b[^\n.]{0,40}\b(javascript|js)\b/,
    /\bjavascript\b[^\n.]{0,40}\b(required|disabled|enabled|not available|needed|aktivier|deaktiviert)/,
    /javascript ?を有効|[启啟]用 ?javascript|^skip to (main )?content$/,
    /^\W*(loading|please wait|redirecting|initiali[sz]ing)(\W*$|[\w ,]{0,30}(\.\.\.|…|please wait)\W*$)/,
    /^\{\{.*\}\}$/,
    /^(wird geladen|lädt|chargement( en cours)?|cargando|carregando|caricamento|загрузка|(正在)?加载中?|読み込み中|로딩 ?중)[ .…]*$/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
/** Words typical of the sentences that follow such a notice. */
export const BROWSER_ADVICE_PATTERN = /browser|reload|refresh|continue|moment|seconds|wait|sorry|©|cookies/i;
/** Matches anywhere in a line of a challenge or block page. */
export const CHALLENGE_PHRASE_PATTERN = new RegExp(
  [
    "(verif(y|ying)|confirm|prove|mak(e|ing) sure|know) (that )?you(['’]re| are) (a human|human|not a (ro)?bot|a real person)",
    '(checking|verifying) (your browser|if the site connection is secure)|enable javascript and cookies to continue',
    'unusual (traffic|activity) from your computer|something about your browser made us think|press (&|and) hold to confirm',
    "you(['’]ve| have) been blocked|your (request|access|ip( address)?) (was|has been) (blocked|denied)",
    'the requested url was rejected|incapsula incident id|reference #18\\.|^error code: 10\\d\\d\\s*$',
    '(complete|solve) th(e|is) (following )?(security check|challenge|captcha)( below)? to',
    'your browser will redirect to your requested|(review|ensure) the security of your connection',
  ].join('|'),
  'i',
);
export const CHALLENGE_TOPIC_PATTERN =
  /\b(javascript|cookies|browser|(ro)?bots?|automat\w+|human|captcha|blocked|denied|permission to access)\b/i;
/** A general statement, which occurs in articles about challenges but never in a challenge. */
export const GENERAL_STATEMENT_PATTERN =
  /^(an?|some|many|most) |\b(captchas|means|stands for|shows|often|usually|typically)\b/i;

/** Splits at line breaks and sentence ends, and strips markdown prefixes. */
export const splitIntoStatements = (text: string): string[] =>
  text.split(/\n|(?<=[.!]) /).map((line) => line.replace(/^[#>*\s-]+/, '').trim());

/** Returns the lines and sentences of `text` that are neither part of `title` nor a script notice. */
export const findContentLines = (text: string, title: string): string[] =>
  splitIntoStatements(text).filter((line) => !title.includes(line) && !SCRIPT_NOTICE_PATTERN.test(line));

export const isFullSentence = (line: string): boolean => /\s.*\s.*[.。]$/.test(line.slice(-200));

/** Whether `line` is a sentence that neither a challenge nor a script notice would contain. */
export const isProseSentence = (line: string): boolean =>
  isFullSentence(line) &&
  (GENERAL_STATEMENT_PATTERN.test(line) ||
    ![BROWSER_ADVICE_PATTERN, CHALLENGE_TOPIC_PATTERN, CHALLENGE_PHRASE_PATTERN].some((pattern) => pattern.test(line)));

/** Whether `markdown` has far more text outside links than any challenge or app shell. */
export function hasSubstantialText(markdown: string): boolean {
  const textOutsideLinks = markdown.slice(0, MAX_APP_SHELL_CHARS).replace(/\[[^[\]]*\]\([^()\s]*\)/g, '');
  return textOutsideLinks.length > MAX_CHALLENGE_CHARS * 1.5;
}
