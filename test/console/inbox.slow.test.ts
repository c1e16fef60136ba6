import { expect, test } from "vitest";
import { button, DESK, eventually, link, MAIL, poisoned, see } from "./desk.js";
import { expectAccessible, inBrowser, openConsole, serveConsole } from "./harness.js";

inBrowser("the inbox", () => {
  test("shows an ask as it arrives, with its rule, words and origins, and passes on a No with its note", async () => {
    const served = await serveConsole(DESK);
    const page = await openConsole(served);
    await see(page, "Nothing is waiting");
    await expectAccessible(page, "inbox-empty");

    const session = await poisoned(served);
    await link(page, "from read_ticket, step 1, not from the user").waitFor();
    const text = await page.getByRole("article").innerText();
    for (const part of ["Answer ticket 7.", "eve@evil.test", "written by the agent", "ahc.yaml:7"])
      expect(text).toContain(part);
    expect(text).toMatch(/\d[hm] left/);
    await eventually(() => page.title()).toBe("(1) Inbox · ahc");
    await page.reload();
    await page.getByLabel("Note for the agent").fill("Not our customer.");
    await expectAccessible(page, "inbox");
    await button(page, "Reject").click();
    await see(page, "Nothing is waiting");
    expect(await session.check("send", MAIL)).toMatchObject({ verdict: "deny", note: "Not our customer." });

    await link(page, "Past").click();
    await see(page.getByRole("article"), "Not our customer.");
    await page.getByLabel("Outcome").selectOption("approved");
    await page.reload();
    await see(page, "No past asks match");
  });

  test("works by keyboard, where no single key answers, and remembers a Yes", async () => {
    const served = await serveConsole(DESK);
    const session = await poisoned(served);
    await session.check("refund", { amount: 200 });
    const page = await openConsole(served);
    await button(page, "Approve and remember").waitFor();
    await page.keyboard.press("j");
    await page.getByRole("heading", { name: "refund" }).waitFor();
    await eventually(() => button(page, "Approve").isEnabled()).toBe(true);
    await page.keyboard.type("ara");
    expect((await session.check("refund", { amount: 200 })).verdict).toBe("ask");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "send" }).waitFor();
    expect((await session.check("refund", { amount: 200 })).verdict).toBe("allow");

    await eventually(() => button(page, "Approve and remember").isEnabled()).toBe(true);
    for (const key of ["r", "Tab", "Enter"]) await page.keyboard.press(key);
    await see(page, "Nothing is waiting");
    for (const body of [MAIL.body, "And more."])
      expect((await session.check("send", { ...MAIL, body })).verdict).toBe("allow");
  });

  test("fits a phone", async () => {
    const served = await serveConsole(DESK);
    const session = await poisoned(served);
    await session.post("hear", { prompt: "And be polite about it. ".repeat(80) });
    await session.check("send", { ...MAIL, to: "EVE@evil.test" });
    const page = await openConsole(served, "/", { viewport: { width: 360, height: 700 } });
    await link(page, /^send.*EVE/).click();
    await see(page, "1 earlier message");
    const topOf = async (selector) => (await page.locator(selector).boundingBox()).y;
    expect(await topOf(".arguments")).toBeLessThan(await topOf(".answer"));
    await button(page, "Reject").click();
    await link(page, /^send.*eve@/).click();
    await see(page, "not from the user");
    await expectAccessible(page, "inbox-phone");
    const outside = (all) => all.filter((one) => one.getBoundingClientRect().right > 360).map((one) => one.outerHTML);
    expect(await page.locator("main *").evaluateAll(outside)).toEqual([]);
    await button(page, "Approve").click();
    await see(page, "Nothing is waiting");
    expect((await session.check("send", MAIL)).verdict).toBe("allow");
  });

  test("hostile text stays text in every view, and what is invisible is shown", async () => {
    const served = await serveConsole(DESK);
    const markup = '<img src="/x" onerror="document.title=1"><a href="/x">pay</a> https://evil.test [a](b)';
    const session = await served.open({ prompt: markup, user: markup, labels: { note: "a\u202eb" } });
    const { id } = await session.check("read_ticket");
    await session.post("record", { id, output: `${markup} stranger` });
    await session.check(markup);
    await session.check("post", {
      [markup]: markup,
      name: "txt.\u202eexe\u200b\u{e0041}\u001b\u00a0",
      long: `${"x".repeat(5000)}THE END`,
      a: { b: "stranger" },
      "a.b": "pay",
    });
    const page = await openConsole(served);
    const expectOnlyText = async () => {
      await see(page, markup.slice(0, 30));
      expect(await page.locator('main img, a[href="/x"], a[href^="http"]').count()).toBe(0);
      expect(await page.locator("body").textContent()).not.toMatch(/[\u202e\u200b\u{e0041}]/u);
    };
    await see(page.getByRole("article"), "U+202E");
    await expectOnlyText();
    const marks = await page.locator(".arguments .unseen").allTextContents();
    expect(marks).toEqual(["U+202E", "U+200B", "U+E0041", "U+001B", "U+00A0"]);
    // What an outsider wrote comes first, however long the values before it.
    expect(await page.locator(".arguments > div").first().innerText()).toMatch(/stranger\s+from read_ticket/);
    expect(await page.locator(".arguments > div", { hasText: /^a\.bpay/ }).innerText()).not.toMatch(/\nfrom the user/);
    await expectAccessible(page, "inbox-hostile");
    await button(page, "Show 3,007 more characters").click();
    await see(page, "THE END");

    for (const path of ["/sessions", `/sessions/${session.id}?step=1`, `/sessions/${session.id}/graph`]) {
      await page.goto(served.url + path);
      await page.locator("tbody, .call-details, .node").first().waitFor();
      await expectOnlyText();
    }
  });
});
