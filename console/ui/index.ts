export * from "./address.js";
export * from "./arguments.js";
export * from "./controls.js";
export * from "./format.js";
export * from "./layout.js";
export * from "./states.js";
export * from "./text.js";
export * from "./time.js";
