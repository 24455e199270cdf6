import { stripControlCharacters } from '../../text/strip-controls.ts';
import type { PiComponent, PiTheme, PiToolDefinition, PiTui } from './api.ts';
import { summarizeResult } from './summary.ts';

/** Arguments and results contain web text, whose control sequences must not reach the terminal. */
const sanitizeText = (text: string): string => stripControlCharacters(text).replaceAll('\t', '  ');
const toSingleLine = (text: string): string => sanitizeText(text).replace(/\s+/g, ' ');

/** The tags are meant for the model, not for the user. */
const stripUntrustedTags = (text: string): string => text.replace(/^<\/?untrusted-web-text-\w+>$\n?/gm, '').trimEnd();

function formatFailureCard(text: string, color: string, theme: PiTheme): { header: string; body: string[] } {
  const [, heading = 'Not run', message = text, next] = text.match(/^([\w ]+ \(\w+\)): (.*?)\nNext: (.*)/s) ?? [];
  return {
    header: theme.fg(color, theme.bold(`✗ ${heading}`)),
    body: [message, ...(next ? [theme.fg('accent', 'Next: ') + next] : [])],
  };
}

/** @param operand The name of the argument that is shown as the subject of a call. */
export function createRenderers(
  tui: PiTui,
  command: string,
  operand = '',
): Pick<PiToolDefinition, 'renderCall' | 'renderResult'> {
  /** Fits every line to `width`, or pi would crash. Caches the lines, because pi renders on every keystroke. */
  function createComponent(header: string, body: string[] = []): PiComponent {
    let lastRender: { width: number; lines: string[] } | undefined;
    return {
      render(width) {
        if (lastRender?.width === width) return lastRender.lines;
        const wrapped = body.flatMap((line) => tui.wrapTextWithAnsi(line, width));
        lastRender = { width, lines: [tui.truncateToWidth(header, width, '…'), ...wrapped] };
        return lastRender.lines;
      },
      invalidate() {},
    };
  }

  return {
    renderCall(args, theme) {
      const { [operand]: subject = '', ...rest } = args ?? {};
      const options = Object.entries(rest).map(([name, value]) => ` ${name}: ${JSON.stringify(value)}`);
      const title = theme.fg('toolTitle', theme.bold(command));
      const styledSubject = theme.fg('accent', toSingleLine(String(subject).slice(0, 300)));
      return createComponent(`${title} ${styledSubject}${theme.fg('muted', toSingleLine(options.join('')))}`);
    },
    renderResult({ content, details }, { expanded, isPartial }, theme, context) {
      const text = stripUntrustedTags(
        sanitizeText(content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n')),
      );
      if (isPartial) return createComponent(theme.fg('muted', `${toSingleLine(text)}…`));
      const summary = context.isError ? undefined : summarizeResult(command, details ?? {}, text);
      if (!summary) {
        const { header, body } = formatFailureCard(text, context.isError ? 'error' : 'warning', theme);
        return createComponent(header, body);
      }
      const badge = theme.fg(summary.isSuccess ? 'success' : 'warning', theme.bold(`[${toSingleLine(summary.badge)}]`));
      const labels = theme.fg('muted', toSingleLine(summary.labels.filter(Boolean).join(' · ')));
      const hint = expanded ? '' : context.keyHint?.('app.tools.expand', 'to expand');
      const body = expanded ? text.split('\n').map((line) => theme.fg('toolOutput', line)) : [];
      return createComponent(`${badge} ${labels}${hint ? `  ${hint}` : ''}`, body);
    },
  };
}
