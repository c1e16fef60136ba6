/** Whether `text` is the `parts` in order with anything between them: a pattern split at its stars. Linear time. */
export function matchesParts(text: string, parts: readonly string[]): boolean {
  const first = parts[0] as string;
  if (parts.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (let index = 1; index < parts.length - 1; index++) {
    const part = parts[index] as string;
    position = text.indexOf(part, position);
    if (position < 0) return false;
    position += part.length;
  }
  const last = parts[parts.length - 1] as string;
  return text.length - last.length >= position && text.endsWith(last);
}

/** `*` stays within a segment, and a segment `**` stands for zero or more segments. Nothing else is special. */
export function compileGlob(pattern: string): (text: string) => boolean {
  const wanted = pattern.split("/").map((segment) => (segment === "**" ? null : segment.split("*")));
  return (text) => {
    const segments = text.split("/");
    let next = 0;
    // Only the latest `**` ever needs to take more, so nothing backtracks further than that.
    let star = -1;
    let taken = 0;
    for (let index = 0; index < segments.length; ) {
      const parts = wanted[next];
      if (parts === null) {
        star = next++;
        taken = index;
      } else if (parts && matchesParts(segments[index] as string, parts)) {
        next++;
        index++;
      } else if (star < 0) return false;
      else {
        next = star + 1;
        index = ++taken;
      }
    }
    while (wanted[next] === null) next++;
    return next === wanted.length;
  };
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** The RE2 pattern that matches what the glob does, for engines whose own globs differ. */
export function globToRegex(pattern: string): string {
  const segments = pattern.split("/").filter((segment, index, all) => segment !== "**" || all[index - 1] !== "**");
  const pieces = segments.map((segment, index) => {
    if (segment === "**") return segments.length === 1 ? ".*" : index === 0 ? "(?:.*/)?" : "(?:/.*)?";
    const slash = index === 0 || (index === 1 && segments[0] === "**") ? "" : "/";
    return slash + segment.split(/\*+/).map(escapeRegex).join("[^/]*");
  });
  return `(?s)^${pieces.join("")}$`;
}
