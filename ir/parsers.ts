import { parseEmail } from "../parsed/email.js";
import { parsePath } from "../parsed/path.js";
import { parseShell } from "../parsed/shell/parse.js";
import { parseUrl } from "../parsed/url.js";
import type { Parsers } from "./shape.js";

export const PARSERS: Required<Parsers> = { url: parseUrl, email: parseEmail, path: parsePath, shell: parseShell };
