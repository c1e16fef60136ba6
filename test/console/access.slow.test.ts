import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { load } from "../runtime/support.js";
import { AGENT, clients, OPERATOR } from "../serve/support.js";
import { button, DESK, eventually, link, poisoned, see } from "./desk.js";
import { expectAccessible, inBrowser, newPage, openConsole, serveConsole } from "./harness.js";

inBrowser("the console", () => {
  test("a link signs one browser in, with no cookie, and the first view is under 150 kB gzipped", async () => {
    const served = await serveConsole(DESK);
    await poisoned(served);
    const [address, page, bodies] = [served.server.signInLink(), await newPage(), []];
    page.on("response", (response) => response.url().includes("/v1/") || bodies.push(response.body()));
    await page.goto(address);
    await see(page, "not from the user");
    await page.evaluate("document.fonts.ready");
    const bytes = (await Promise.all(bodies)).reduce((sum, body) => sum + gzipSync(body).length, 0);
    expect(bytes).toBeLessThan(150_000);
    expect([page.url().includes("code"), await page.context().cookies()]).toEqual([false, []]);

    const other = await newPage();
    await other.goto(address);
    await see(other, "This link has been used");
    await expectAccessible(other, "sign-in");
    for (const [token, words] of [
      ["not-a-token-at-all", "The token is not valid here."],
      [AGENT, "That is an agent's token."],
      [OPERATOR, "Answer ticket 7."],
    ]) {
      await other.getByLabel("Token").fill(token);
      await button(other, "Sign in").click();
      await see(other, words);
    }
    await button(other, "Sign out").click();
    await other.reload();
    await see(other, "Sign in to ahc");
  });

  test("a viewer can read, and is offered nothing to do", async () => {
    const served = await serveConsole(DESK);
    await poisoned(served);
    const page = await openConsole(served, "/", { role: "viewer" });
    await see(page, "A viewer can read an ask, and cannot answer it.");
    expect(await page.locator("main button").count()).toBe(0);
    await link(page, "Step 2 of its timeline").click();
    await see(page, "max_actions_per_session");
    expect(await page.locator(".page-header button").allTextContents()).toEqual(["Save as scenario"]);
  });

  test("each role answers by its own credential, and a revoked one is signed out", async () => {
    const served = await serveConsole(DESK);
    const enroll = async (name, role) =>
      (await served.operator("POST /v1/approvers", { name, roles: [role] })).body.credential;
    const [ana, bo] = [await enroll("ana", "lead"), await enroll("bo", "finance")];
    const session = await served.open();
    await session.check("refund", { amount: 5000 });

    const page = await openConsole(served, "/", { token: ana });
    expect(await link(page, /Sessions|Policy|Overview/).count()).toBe(0);
    await see(page.getByRole("article"), "needs lead");
    await button(page, "Approve").click();
    await see(page, "ana approved");
    expect(
      await page
        .getByRole("article")
        .getByText(/^needs /)
        .allTextContents(),
    ).toEqual(["needs finance"]);
    expect((await session.check("refund", { amount: 5000 })).verdict).toBe("ask");

    const operator = await openConsole(served);
    await button(operator, "Approve").click();
    await see(operator, "Only an enrolled approver can answer this.");
    await operator.getByLabel("Approver's credential").fill(bo);
    await expectAccessible(operator, "inbox-roles");
    await button(operator, "Approve").click();
    await see(page, "bo approved");
    expect((await session.check("refund", { amount: 5000 })).verdict).toBe("allow");

    await page.goto(`${served.url}/sessions`);
    await see(page, "There is no such page for you");
    await served.operator("DELETE /v1/approvers/ana");
    await session.check("post");
    await see(page, "Your sign-in has ended.");
  });

  test("it says when the server is gone, and catches up after a restart", async () => {
    const served = await serveConsole(DESK);
    const page = await openConsole(served);
    await see(page, "Nothing is waiting");
    await served.close();
    await see(page, "Reconnecting");
    await link(page, "Simulator").click();
    await see(page, "This view could not be loaded");
    await poisoned(await served.startAgain());
    await see(page, "Why call 1 gets");
    await link(page, /^Inbox/).click();
    await see(page, "not from the user");
    await eventually(() => page.getByText("Reconnecting").count()).toBe(0);
  });

  test("with several manifests it shows one at a time", async () => {
    const body = "actions: {pay: {action_class: read_only}}\nrules: [{id: always, verdict: ask}]";
    const agentToken = "the-other-agents-token";
    const billing = { name: "billing", policies: load(body), maxSessions: 9, log() {}, agentToken };
    const served = await serveConsole(DESK, { others: [billing] });
    await (await clients(served.url, agentToken).open()).check("pay");
    const page = await openConsole(served);
    await see(page, "Nothing is waiting");
    await page.getByLabel("Manifest").selectOption("billing");
    await page.getByRole("heading", { name: "pay" }).waitFor();

    await link(page, "Sessions").click();
    await see(page, "This manifest keeps no history");
    await link(page, /^http-/).click();
    await button(page, "Stop").waitFor();
  });
});
