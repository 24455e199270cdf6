import { defineBoolean, defineEnum, defineList, defineString, parseField } from '../../../config/fields.ts';
import { OPTIONAL_COMPONENTS } from '../../../config/optional-components.ts';
import { UsageError } from '../../../core/result.ts';
import { isModelName } from '../../../models/model-registry.ts';
import { SKILL_NAMES } from '../../skills.ts';
import { assertMaxOperands } from '../arguments.ts';
import type { Command } from '../command.ts';
import { installComponent } from '../install-component.ts';
import { loadCliConfig, SETTING_FLAGS } from '../setting-flags.ts';

const HOSTS = ['claude', 'pi', 'codex', 'cursor', 'vscode', 'opencode', 'gemini', 'antigravity'] as const;
const TARGETS = [...HOSTS, ...OPTIONAL_COMPONENTS];
const isOptionalComponent = (target: string): target is (typeof OPTIONAL_COMPONENTS)[number] =>
  OPTIONAL_COMPONENTS.some((name) => name === target);

const FLAGS = {
  dryRun: defineBoolean('List the steps without running them.'),
  remove: defineBoolean('Undo the install.'),
  from: defineString('For rerank and entailment: a directory that contains the model, instead of a download.'),
  skills: defineList(
    `For a host: the skills to install (${SKILL_NAMES.join(', ')}), or none. Default: the previous selection, or all.`,
    defineEnum('', [...SKILL_NAMES, 'none']),
  ),
  ...SETTING_FLAGS,
};

export const installCommand: Command<typeof FLAGS> = {
  operands: TARGETS.join('|'),
  flags: FLAGS,
  examples: ['claude', 'codex --dry-run', 'pi --skills web-guide', 'entailment', 'browser --remove'],
  async run(operands, flags) {
    assertMaxOperands(1, operands);
    if (operands.length === 0) throw new UsageError(`Name what to install: ${TARGETS.join(', ')}.`);
    const target = parseField(defineEnum('', TARGETS), operands[0], 'The install target');
    if (flags.from && !isModelName(target))
      throw new UsageError(`--from is for rerank and entailment, not for ${target}.`);
    if (isOptionalComponent(target)) {
      if (flags.skills) throw new UsageError(`--skills is for an agent host, not for ${target}.`);
      return installComponent(target, flags, loadCliConfig(flags));
    }
    const skills = flags.skills && SKILL_NAMES.filter((skill) => flags.skills?.includes(skill));
    return (await import('../install-host.ts')).installHost(target, { ...flags, skills });
  },
};
