import type { Approver } from "./record.js";

/** How many of the roles the people can fill, at one role a person: a greatest matching, by augmenting paths. */
export function rolesFilled(roles: readonly string[], people: readonly Approver[]): number {
  const filling = new Map<Approver, string>();
  const fill = (role: string, tried: Set<Approver>): boolean =>
    people.some((person) => {
      if (!person.roles.includes(role) || tried.has(person)) return false;
      tried.add(person);
      const other = filling.get(person);
      if (other !== undefined && !fill(other, tried)) return false;
      filling.set(person, role);
      return true;
    });
  return roles.filter((role) => fill(role, new Set())).length;
}

/** Letter case and spacing do not make a second person. */
export function personKey(name: string): string {
  return name.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();
}
