import { knownProblem, Problem } from "./problem.js";
import type { HttpRoute } from "./route.js";
import type { Service } from "./service.js";

// Which manifest a request is for, where a server has several.

/** A manifest that the token does not reach is as one that is not there. */
export function named(services: readonly Service[], name: string | undefined): readonly Service[] {
  if (name === undefined) return services;
  const service = services.find((one) => one.name === name);
  if (service) return [service];
  throw new Problem("not_found", `There is no manifest ${JSON.stringify(name)} here.`);
}

/** One that fails keeps no other from being stopped. The answer is the first's. */
async function runForEach(services: readonly Service[], run: (service: Service) => unknown): Promise<unknown> {
  const runs = services.map(async (service) => run(service));
  await Promise.allSettled(runs);
  return (await Promise.all(runs))[0];
}

async function runForOwner(services: readonly Service[], run: (service: Service) => unknown): Promise<unknown> {
  for (const service of services.slice(0, -1)) {
    try {
      return await run(service);
    } catch (error) {
      if (knownProblem(error)?.status !== 404) throw error;
    }
  }
  return run(services.at(-1) as Service);
}

export function dispatch(route: HttpRoute, services: readonly Service[], run: (service: Service) => unknown): unknown {
  if (services.length === 1 || route.manifests === "any") return run(services[0] as Service);
  if (route.manifests === "each") return runForEach(services, run);
  // Only these ids are sure to belong to one manifest.
  if (/^\/v1\/(?:sessions|approvals)\/\{id\}/.test(route.path)) return runForOwner(services, run);
  const names = services.map(({ name }) => name).join(", ");
  throw new Problem("bad_request", `Name a manifest with ?manifest=NAME. There are: ${names}.`);
}
