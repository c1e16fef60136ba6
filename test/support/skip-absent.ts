import { afterEach } from "vitest";
import { ABSENT } from "./absent.js";

// Many tests run on every backend or store, so a test is known to need a program only once it asks for it.
afterEach(({ task }) => {
  const cause = task.result?.errors?.find(({ message, diff }) => `${message}${diff}`.includes(ABSENT));
  if (!cause) return;
  task.mode = "skip";
  Object.assign(task.result, { state: "skip", errors: undefined, note: "needs a program that cannot be had" });
});
