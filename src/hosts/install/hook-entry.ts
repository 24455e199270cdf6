import { UnsupportedConfigError } from './files.ts';
import { appendElement, jsonFormat, removeEmptySection, removeMember, setProperty } from './json.ts';

type HookGroup = { hooks?: { command?: unknown }[] } | null;

/** Hosts run a hook's command in a shell. A quoted executable is not a command in PowerShell, so Windows uses the PATH. */
export function formatHookCommand([nodePath, ...args]: string[]): string {
  if (process.platform === 'win32') return `node ${args.map((arg) => `"${arg}"`).join(' ')} verify --hook`;
  const quoteArgument = (arg = ''): string => (/^[\w=/.@+-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", "'\\''")}'`);
  return `${[nodePath, ...args].map(quoteArgument).join(' ')} verify --hook`;
}

const isOwnCommand = (command: unknown): boolean => /lookglass.*\bverify --hook$/.test(String(command));

function parseGroups(text: string, event: string): HookGroup[] {
  const isObject = (value: unknown): value is Record<string, unknown> =>
    Object.prototype.toString.call(value) === '[object Object]';
  const settings = jsonFormat.parseText(text);
  const hooks = isObject(settings) ? (settings.hooks ?? {}) : undefined;
  const groups = isObject(hooks) ? (hooks[event] ?? []) : undefined;
  if (Array.isArray(groups)) return groups;
  throw new UnsupportedConfigError(`has a "hooks.${event}" that is not an array`);
}

export const hasHookEntry = (text: string, event: string): boolean =>
  parseGroups(text, event).some((group) => [group?.hooks].flat().some((hook) => isOwnCommand(hook?.command)));

/** Adds or updates lookglass's hook, or removes it if `command` is undefined. Other hooks keep their text and order. */
export function setHookEntry(text: string, event: string, command: string | undefined): string {
  const groups = parseGroups(text, event);
  for (const [groupIndex, group] of groups.entries()) {
    const hooks = Array.isArray(group?.hooks) ? group.hooks : [];
    const hookIndex = hooks.findIndex((hook) => isOwnCommand(hook?.command));
    if (hookIndex < 0) continue;
    const path = ['hooks', event, groupIndex, 'hooks', hookIndex];
    if (command) return hooks[hookIndex]?.command === command ? text : setProperty(text, [...path, 'command'], command);
    if (hooks.length > 1) return removeMember(text, path);
    if (groups.length > 1) return removeMember(text, path.slice(0, 3));
    return removeEmptySection(removeMember(text, ['hooks', event]), 'hooks');
  }
  return command ? appendElement(text, ['hooks', event], { hooks: [{ type: 'command', command }] }) : text;
}
