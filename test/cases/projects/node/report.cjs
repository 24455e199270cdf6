// Prints NAME@VERSION of each dependency of the working directory, as the package manager installed it.
const load = require('node:module').createRequire(`${process.cwd()}/`);
const { dependencies, devDependencies, optionalDependencies } = load('./package.json');
for (const alias of Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies })) {
  const { name, version } = load(`${alias}/package.json`);
  console.log(`${name}@${version}`);
}
