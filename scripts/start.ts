// npm runs scripts in the package directory, but relative paths and .lookglass.json belong to the user's directory.
process.chdir(process.env.INIT_CWD ?? '.');
await import(new URL('../dist/cli.js', import.meta.url).href);
