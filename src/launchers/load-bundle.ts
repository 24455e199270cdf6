/** Synchronously loads a file of dist/. Call it only on a supported runtime. */
export function loadBundle<Exports>(fileName: string): Exports {
  return process.getBuiltinModule('module').createRequire(import.meta.url)(`./${fileName}`) as Exports;
}
