// The floors of docs/architecture.md, from the top. Imports point down, and the folders of one floor do not know each other.
const FLOORS = [
  ["cli"],
  ["bench"],
  ["server", "console"],
  ["toolchain", "integrations"],
  ["analysis", "equivalence", "programs"],
  ["compiler", "backends", "runtime", "search"],
  ["ir"],
  ["parsed"],
];

// dependency-cruiser 17, the last for Node 20, does not tell swc that a .tsx file has JSX.
const swc = require("@swc/core");
const { parseFileSync } = swc;
swc.parseFileSync = (file, options) => parseFileSync(file, { ...options, tsx: file.endsWith(".tsx") });

const anyOf = (folders) => `^(?:${folders.join("|")})/`;

// The console takes the types of the HTTP API from the server, and nothing else.
const floors = FLOORS.map((floor, index) => ({
  name: "imports-point-down",
  from: { path: `^(${floor.join("|")})/` },
  to: {
    path: anyOf(FLOORS.slice(0, index + 1).flat()),
    pathNot: ["^$1/", ...(floor.includes("console") ? ["^server/api\\.ts$"] : [])],
  },
}));

module.exports = {
  forbidden: [
    ...floors,
    { name: "no-cycle-of-files", from: {}, to: { circular: true } },
    { name: "no-cycle-of-folders", scope: "folder", from: {}, to: { circular: true } },
  ].map((rule) => ({ ...rule, severity: "error" })),
  options: {
    includeOnly: anyOf(FLOORS.flat()),
    doNotFollow: "node_modules",
    // Type imports count too.
    parser: "swc",
    tsPreCompilationDeps: true,
  },
};
