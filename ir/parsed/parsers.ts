import { parseShell } from "../shell/parse.js";
import { parseEmail } from "./email.js";
import { parsePath } from "./path.js";
import type { Parsers } from "./shape.js";
import { parseUrl } from "./url.js";

export const PARSERS: Required<Parsers> = { url: parseUrl, email: parseEmail, path: parsePath, shell: parseShell };
