import { expect, test } from "vitest";
import { parseAddress } from "../../runtime/stores/redis/address.js";

test("an address names servers, logins and a database", () => {
  expect(parseAddress("redis+sentinel://ann:a%40b@one,[::1]:7/main/3?sentinel-password=c+d&replicas=2")).toEqual({
    seeds: [
      { host: "one", port: 26379 },
      { host: "::1", port: 7 },
    ],
    login: { username: "ann", password: "a@b", database: 3 },
    sentinel: { name: "main", login: { password: "c+d" } },
    replicas: 2,
    acceptsDataLoss: false,
  });
});

test.each([
  ["http://:secret@host", "must begin with redis://"],
  ["redis://:secret@one,two", "take several servers"],
  ["redis://:secret/x@host", "percent-encode"],
  ["redis://:secret%@host", "%25"],
  ["redis://:secret@host/x", "the database must be"],
  ["redis://:secret@host?ca=x.pem", 'no parameter "ca"'],
  ["redis://:secret@host?accept-data-loss=no", "true or false"],
  ["redis://:secret@host?replicas=-1", "replicas must be"],
  ["redis+sentinel://:secret@host", "name the primary"],
])("%s is refused, and its password is not repeated", (url, problem) => {
  expect(() => parseAddress(url)).toThrow(problem);
  expect(() => parseAddress(url)).not.toThrow("secret");
});
