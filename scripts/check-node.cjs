// Plain JavaScript, because an old Node cannot run the other scripts and would report only a syntax error.
const requiredMajor = Number(require('../package.json').engines.node.replace('>=', ''));
if (Number.parseInt(process.versions.node, 10) < requiredMajor) {
  console.error(
    `lookglass requires Node ${requiredMajor} or later, but ${process.execPath} is Node ${process.versions.node}.`,
  );
  process.exit(2);
}
