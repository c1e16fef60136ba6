/** A part of ahc needs packages that are optional, and they are not installed. */
export class MissingPackage extends Error {
  constructor(part: string, packages: string, cause: unknown) {
    super(`${part} needs an optional package. Install it beside ahc-policy: npm install ${packages}`, { cause });
  }
}

/** Gives what `load` does. If that finds no module, the error says to install `packages`. */
export async function loadOptional<Loaded>(
  part: string,
  packages: string,
  load: () => Loaded | Promise<Loaded>,
): Promise<Loaded> {
  try {
    return await load();
  } catch (error) {
    if ((error as { code?: string }).code?.toString().endsWith("MODULE_NOT_FOUND")) {
      throw new MissingPackage(part, packages, error);
    }
    throw error;
  }
}
