import type { Fields, FieldValues } from '../../config/fields.ts';

export const EXIT_CODES = { found: 0, nothing: 1, usage: 2, could_not_look: 3 } as const;

export interface Command<F extends Fields = Fields> {
  /** The positional arguments, as the usage line shows them. */
  operands: string;
  description?: string;
  flags: F;
  /** Each example is the arguments after the command name. */
  examples: string[];
  /** Replaces the general description of the exit codes. */
  exitCodeHelp?: string;
  /** Resolves to the exit code. */
  run(operands: string[], flags: FieldValues<F>): Promise<number>;
}
