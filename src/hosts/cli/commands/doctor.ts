import { defineDurationMs } from '../../../config/settings.ts';
import { closeRuntime, createRuntime } from '../../../tools/create-runtime.ts';
import type { Diagnostic } from '../../doctor/diagnostic.ts';
import { type Exposure, listExposures } from '../../doctor/exposure.ts';
import { runDiagnostics } from '../../doctor/run-diagnostics.ts';
import { getProjectDirectory } from '../../project-directory.ts';
import { assertMaxOperands } from '../arguments.ts';
import { type Command, EXIT_CODES } from '../command.ts';
import { formatColumns, getOutputFormat, printResult } from '../output.ts';
import { loadCliConfig } from '../setting-flags.ts';
import { withProgress } from '../terminal.ts';
import { CALL_FLAGS } from '../tool-command.ts';

function formatReport(diagnostics: Diagnostic[], exposures: Exposure[]): string {
  const diagnosticRows = diagnostics.flatMap(({ status, check, message, fix }) => [
    [status, check, message],
    ...(fix ? [['', '', `Fix: ${fix}`]] : []),
  ]);
  const exposureRows = [
    ['Who sees what', 'Query', 'URL', 'Your address'],
    ...exposures.map(({ party, query, url, address }) => [party, query, url, address]),
  ];
  return `${formatColumns(diagnosticRows, '')}\n\n${formatColumns(exposureRows, '')}`;
}

const FLAGS = { timeout: defineDurationMs('Milliseconds for each probe.'), ...CALL_FLAGS };

export const doctorCommand: Command<typeof FLAGS> = {
  operands: '',
  description:
    'Probe each provider, proxy, reader, store and optional component in use, check the project, its registry settings, headers and the end-of-turn hook, and show which party sees what. It searches for a fixed word and requests example.com. Exits with 3 if a check has the status fault.',
  flags: FLAGS,
  examples: ['', '--proxy socks5://127.0.0.1:9050 --json'],
  async run(operands, flags) {
    assertMaxOperands(0, operands);
    const config = loadCliConfig(flags);
    const runtime = createRuntime(
      { ...config, timeout: flags.timeout ?? config.timeout },
      { projectDirectory: getProjectDirectory(config) },
    );
    const exposures = listExposures(runtime.config);
    const diagnostics = await withProgress((showProgress) => {
      showProgress?.('Probing');
      return runDiagnostics(runtime).finally(() => closeRuntime(runtime));
    });
    const ok = diagnostics.every(({ status }) => status !== 'fault');
    await printResult({ ok, findings: diagnostics, exposures }, getOutputFormat(flags), () =>
      formatReport(diagnostics, exposures),
    );
    return ok ? 0 : EXIT_CODES.could_not_look;
  },
};
