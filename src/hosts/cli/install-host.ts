import { getUserConfigPath } from '../../config/load.ts';
import { UsageError } from '../../core/result.ts';
import { planClientInstall, planClientRemoval } from '../install/client-plan.ts';
import { MCP_CLIENTS } from '../install/clients.ts';
import { readShellVariables } from '../install/environment.ts';
import { listInstalledSkills } from '../install/package-copy.ts';
import { type PACKAGE_HOSTS, planPackageInstall, planPackageRemoval } from '../install/package-plan.ts';
import { HostCommandError, type InstallPlan, isOnPath } from '../install/plan.ts';
import type { SkillName } from '../skills.ts';
import { EXIT_CODES } from './command.ts';
import { writeStderr, writeStdout } from './terminal.ts';

type AgentHost = keyof typeof MCP_CLIENTS | keyof typeof PACKAGE_HOSTS;

interface HostFlags {
  dryRun: boolean;
  remove: boolean;
  skills: SkillName[] | undefined;
  proxy: string | undefined;
}

const isMcpClient = (host: AgentHost): host is keyof typeof MCP_CLIENTS => host in MCP_CLIENTS;

function buildInstallPlan(
  host: AgentHost,
  { dryRun, remove, proxy, skills = listInstalledSkills(host) }: HostFlags,
): InstallPlan {
  if (isMcpClient(host)) {
    const variables = { ...readShellVariables(), ...(proxy && { LOOKGLASS_PROXY: proxy }) };
    return remove
      ? planClientRemoval(host, MCP_CLIENTS[host]())
      : planClientInstall(host, MCP_CLIENTS[host](), skills, variables);
  }
  if (proxy) throw new UsageError(`--proxy cannot be saved for ${host}. Set "proxy" in ${getUserConfigPath()}.`);
  const plan = remove ? planPackageRemoval(host) : planPackageInstall(host, skills, readShellVariables());
  if (plan.steps.length === 0 || isOnPath(host)) return plan;
  const missingHostMessage = `There is no ${host} on the PATH, and these steps run that executable.`;
  if (dryRun) return { ...plan, notes: [...plan.notes, missingHostMessage] };
  throw new UsageError(`${missingHostMessage} Nothing was changed.`);
}

/** Resolves to the exit code. Loads no lookglass settings, so an untrusted project file does not block it. */
export async function installHost(host: AgentHost, flags: HostFlags): Promise<number> {
  const { steps, notes } = buildInstallPlan(host, flags);
  try {
    for (const { description, run } of steps) {
      await writeStdout(
        flags.dryRun ? `Would ${description.charAt(0).toLowerCase()}${description.slice(1)}` : description,
      );
      if (!flags.dryRun) run();
    }
  } catch (error) {
    if (!(error instanceof HostCommandError) && !(error as NodeJS.ErrnoException).syscall) throw error;
    await writeStderr(`lookglass: ${(error as Error).message}\nFix that error, then run the same command again.`);
    return EXIT_CODES.could_not_look;
  }
  for (const note of notes) await writeStdout(note);
  if (steps.length === 0) await writeStdout(`lookglass is ${flags.remove ? 'not' : 'already'} installed for ${host}.`);
  else if (!flags.dryRun)
    await writeStdout(`${flags.remove ? 'Removed' : 'Installed'}. Restart ${host} if it is running.`);
  return 0;
}
