// Prints the presets of each NAME.wasm that it is given, as JSON. The build runs it with node.
const [fs, path] = [require("fs"), require("path")];
const found = {};
for (const file of process.argv.slice(1)) {
  const presets = (found[path.basename(file, ".wasm")] = []);
  const text = (at) => {
    const bytes = Buffer.from(exports.memory.buffer, at);
    return bytes.toString("utf8", 0, bytes.indexOf(0));
  };
  const page_preset = (title, code, isDefault) =>
    presets.push({ title: text(title), code: text(code), is_default: Boolean(isDefault) });
  const imports = new Proxy({ page_preset }, { get: (known, name) => known[name] ?? (() => 0) });
  const module = new WebAssembly.Module(fs.readFileSync(file));
  const { exports } = new WebAssembly.Instance(module, new Proxy({}, { get: () => imports }));
  exports._initialize();
  exports.presets();
}
console.log(JSON.stringify(found));
