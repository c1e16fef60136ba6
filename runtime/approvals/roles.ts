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

/** The roles of which one more person would fill more than the people do. */
export function rolesNeeded(roles: readonly string[], people: readonly Approver[]): string[] {
  const filled = rolesFilled(roles, people);
  return [...new Set(roles)].filter((role) => rolesFilled(roles, [...people, { name: "", roles: [role] }]) > filled);
}

/** Letter case and spacing do not make a second person. */
export function personKey(name: string): string {
  return name.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();
}

/** The role of the person in the conversation, which no enrolled approver has. */
export const USER_ROLE = "user";

/** How the user stands among those who have approved. */
export const THE_USER: Approver = { name: USER_ROLE, roles: [USER_ROLE] };

export function isUser({ roles }: Approver): boolean {
  return roles.includes(USER_ROLE);
}

/** Whether an ask needs nobody's answer but the user's, given who has approved so far. */
export function waitsOnlyForUser(roles: readonly string[], approvedBy: readonly Approver[] = []): boolean {
  return (
    roles.length === 0 || (!approvedBy.some(isUser) && rolesFilled(roles, [...approvedBy, THE_USER]) === roles.length)
  );
}
