export const BACKEND_NAMES = ["typescript", "rego", "cedar", "datalog"] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];

export const ENGINE_NAMES = [...BACKEND_NAMES, "reference"] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];
