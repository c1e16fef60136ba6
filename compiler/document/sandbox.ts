import * as z from "zod";

// On Linux a glob would be passed over in silence.
const place = z.string().refine((text) => /^[^*?[\]]+$/.test(text), "must be a path with no glob in it");
const HOST = /^(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)+|localhost|\[[\da-f:]+\])(?::\d+)?$/i;
const host = z
  .string()
  .refine((text) => HOST.test(text), "must be a host, such as acme.test, *.acme.test or localhost:5432");

export const sandbox = z
  .strictObject({
    writable: z.array(place).optional().describe("Folders that may be written. By default the manifest's own."),
    unreadable: z.array(place).optional().describe("Files and folders that may not be read."),
    hosts: z.array(host).optional().describe("Hosts that may be reached. By default none."),
  })
  .describe("What `ahc sandbox` and `ahc proxy --sandbox` leave open to a program.");
