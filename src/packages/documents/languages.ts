// The syntax of the languages with braces, as far as parse-brace-source.ts needs it.
import { convertJavadoc, convertRustdoc } from './markup.ts';

export interface EnclosingDeclaration {
  keyword: string;
  isPublic: boolean;
}

export interface BraceLanguage {
  /** Matches the first line of a declaration. Groups: `keyword`, `name`, and `receiver` for a method outside its type. */
  declaration: RegExp;
  /** Matches the first line of a member that has no keyword. Group: `name`. */
  member: RegExp;
  /** The marker of doc comments that consist of line comments. */
  docLineMarker?: RegExp;
  /** An annotation or attribute, which may separate a doc comment from its declaration. */
  attribute?: RegExp;
  convertComment?: (comment: string) => string;
  isPublic(line: string, name: string, parent: EnclosingDeclaration | undefined): boolean;
}

const isJavaScriptPrivate = (line: string, name: string): boolean => /^private /.test(line) || /^[_#]/.test(name);

const javascript: BraceLanguage = {
  declaration:
    /^(?:(?:export|default|declare|abstract|async|const(?= enum)) )*(?<keyword>function|class|interface|type|enum|namespace|module|const|let|var)\b[ *]+["']?(?<name>[\w$.:/@-]*[\w$])/,
  member:
    /^(?:(?:export|default|public|private|protected|static|readonly|override|abstract|declare|async|get|set|new) )*\*?["']?(?<name>[\w$#.-]*)["']?\??\s*(?:[(<:=,;]|$)/,
  attribute: /^@\w/,
  isPublic: (line, name, parent) =>
    !isJavaScriptPrivate(line, name) &&
    (parent ? parent.isPublic : /^(?:export|declare|interface|type|module\.|[\w$]+\.[\w$.]+ =)/.test(line)),
};

const rust: BraceLanguage = {
  declaration:
    /^(?:pub(?:\([^)]*\))? )?(?:(?:default|async|unsafe|auto|const(?= (?:fn|unsafe|async)\b)|extern(?: "\w+")?) )*(?<keyword>fn|struct|enum|union|trait|type|const|static|mod|macro_rules!|impl)(?:(?<=impl)(?:<.*?>(?= [\w:&(]))?(?: .*? for)?)? +&?(?:mut |dyn )?(?:\w+::)*(?:r#)?(?<name>\w+)/,
  member: /^(?:pub(?:\([^)]*\))? )?(?:use (?:\w+::)*)?(?<name>\w+)\s*(?:[:({,=;]|$)/,
  docLineMarker: /^\/\/[/!](?!\/) ?/,
  attribute: /^#!?\[/,
  convertComment: convertRustdoc,
  isPublic: (line, _name, parent) =>
    parent?.isPublic !== false &&
    (/^(?:pub |macro_rules!|(?:unsafe )?impl\b)/.test(line) ||
      parent?.keyword === 'trait' ||
      parent?.keyword === 'enum'),
};

const go: BraceLanguage = {
  declaration:
    /^(?<keyword>func|type|const|var|package) (?:\((?:\w+ )?\*?(?<receiver>\w+)[^)]*\) )?(?<name>\w+|(?=\($))/,
  member: /^\*?(?<name>[A-Za-z_][\w.]*)/,
  docLineMarker: /^\/\/(?!go:|nolint) ?/,
  isPublic: (line, name, parent) =>
    parent?.isPublic !== false && !/^func \((?:\w+ )?\*?[a-z]\w*[)[]/.test(line) && !/^[a-z_]/.test(name),
};

const JVM_ANNOTATION = /^@(?!interface\b)[\w.:]+(?:\(.*|$| @.*(?<![{;])$)/;

const java: BraceLanguage = {
  declaration:
    /^(?:(?:@(?!interface)\w+|public|protected|private|static|final|abstract|sealed|non-sealed) )*(?<keyword>class|@?interface|enum|record|package) (?<name>[\w.$]+)/,
  member: /^(?:[\w$.<>[\]?,@& ]{1,200}? )??(?<name>[\w$]+)(?:\(| ?=|;|,?$| \{$)/,
  attribute: JVM_ANNOTATION,
  convertComment: convertJavadoc,
  isPublic: (line, _name, parent) =>
    parent?.isPublic !== false &&
    (/\b(?:public|protected) /.test(line) ||
      (/interface|enum/.test(parent?.keyword ?? '') && !/\bprivate /.test(line))),
};

/** Also covers Scala. */
const kotlin: BraceLanguage = {
  declaration:
    /^(?:@[\w:]+(?:\([^)]*\))? )*(?:[a-z]+ ){0,5}?(?<keyword>class|interface|object|trait|fun(?! interface)|def|val|var|typealias) (?:<.*?> )?(?:[\w.]+(?:<.*?>)?\??\.)?(?<name>\w+|(?=\{))/,
  member: /^(?:[a-z]+ )?(?<name>constructor|[A-Z]\w*)(?:[(,;]|$)/,
  attribute: /^@[\w.:]+(?:\([^)]*\)?)?$/,
  isPublic: (line, _name, parent) =>
    parent?.isPublic !== false && !/^(?:@\S+ |[a-z]+ )*(?:private|internal)\b/.test(line),
};

/** By the language name of select-files.ts. */
export const BRACE_LANGUAGES: Record<string, BraceLanguage> = {
  js: javascript,
  ts: javascript,
  rust,
  go,
  java,
  kotlin,
  scala: kotlin,
};
