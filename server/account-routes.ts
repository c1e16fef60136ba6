import { type AccessRole, ROLES, rolesOf, unauthorized } from "./access.js";
import { Problem } from "./problem.js";
import { route } from "./route.js";
import * as schemas from "./schemas.js";

export const ACCOUNT_ROUTES = {
  "GET /v1/me": route({
    operation: "whoAmI",
    summary: "Say whose token this is, and what it may do.",
    access: ROLES,
    manifests: "any",
    answer: schemas.Me,
    run: (_service, { caller: { role, person, expires, services }, site }) => ({
      role,
      name: person?.name,
      roles: person?.roles,
      expires,
      manifests: services.map(({ name }) => name),
      operations: site.routes.flatMap(({ access, operation }) =>
        rolesOf(access).includes(role as AccessRole) ? operation : [],
      ),
    }),
  }),
  "POST /v1/sign-in/links": route({
    operation: "makeSignInLink",
    summary: "Make a link that signs one browser in, within 15 minutes.",
    access: "operator",
    manifests: "any",
    body: schemas.LinkRequest,
    answer: schemas.Link,
    creates: true,
    run(_service, { body, caller, site }) {
      // Or else a sign-in could renew itself for ever.
      if (caller.expires && body.role === "operator") {
        throw new Problem("forbidden", "A link for an operator needs the operator's own token.");
      }
      return site.signIn.newLink(body.role);
    },
  }),
  "POST /v1/sign-in": route({
    operation: "signIn",
    summary: "Exchange a link's code, once, for a token that lasts 12 hours.",
    description: "It ends sooner if the operator's token is changed.",
    access: "anyone",
    manifests: "any",
    body: schemas.SignIn,
    answer: schemas.SignedIn,
    errors: ["unauthorized"],
    run(_service, { body, site }) {
      const signedIn = site.signIn.redeem(body.code);
      if (!signedIn) throw unauthorized("This link has been used or has expired. Get a new one, or use a token.");
      return signedIn;
    },
  }),
};
