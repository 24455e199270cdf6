import { getComponentDirectory } from '../../config/optional-components.ts';
import type { CallContext } from '../../core/call-context.ts';
import { isModelInstalled, type ModelName } from '../../models/model-registry.ts';
import { probeModel } from '../../models/model-task.ts';
import type { Runtime } from '../../runtime.ts';
import { createFaultDiagnostic, createOkDiagnostic, type Diagnostic } from './diagnostic.ts';

export async function diagnoseModel(
  check: string,
  name: ModelName,
  { modelWorkers }: Runtime,
  call: CallContext,
): Promise<Diagnostic> {
  const command = `\`lookglass install ${name}\``;
  if (!isModelInstalled(name)) return { check, status: 'off', message: `Not installed; ${command} adds it.` };
  const output = await probeModel(name, getComponentDirectory(name), modelWorkers, call);
  if (output?.isNative) return createOkDiagnostic(check, 'The model runs.');
  if (output)
    return createOkDiagnostic(
      check,
      `The model runs in WebAssembly. ${command} installs the faster native runtime if this platform has one.`,
    );
  return call.signal.aborted
    ? createFaultDiagnostic(check, 'The model did not load within the timeout.', 'Raise the timeout setting.')
    : createFaultDiagnostic(check, 'The model does not run.', `Run ${command} again.`);
}
