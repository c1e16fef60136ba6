import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DESK, LOOSER, textOf, work } from "../authoring/support.js";
import { expectAccessible, inBrowser, openConsole, serveConsole } from "./harness.js";

const LARGE = { tool: "refund", args: { order_id: "A1", amount: 250 } };
const LINE = DESK.split("\n").findIndex((line) => line.includes("args.amount")) + 1;
const press = (page, name) => page.getByRole("button", { name, exact: true }).last().click();

/** With the cursor on the line of the condition, as a link from an ask leaves it. */
async function openAtCondition(served, options?) {
  const page = await openConsole(served, `/policy?file=ahc.yaml&line=${LINE}`, options);
  await page.locator(".cm-focused").waitFor();
  await page.keyboard.press("End");
  return page;
}

inBrowser("the Policy view", () => {
  test("an edit is checked, completed, reviewed, saved and rolled back", async () => {
    const served = await serveConsole(DESK);
    await work(served);
    const page = await openAtCondition(served);
    await page.locator('.coverage-gutter [title^="read_ticket: never called"]').waitFor({ state: "attached" });
    await page.locator('.coverage-gutter .covered[title^="large-refund: fired 1 time"]').waitFor();

    for (const _ of "amount > 100") await page.keyboard.press("Backspace");
    await page.keyboard.type("am");
    await page.getByRole("region", { name: "Problems" }).getByText(/"am"/).waitFor();
    await page.getByRole("option", { name: /amount.*a number/ }).waitFor();
    await expectAccessible(page, "policy-editor");
    await page.keyboard.press("Enter");
    await page.keyboard.type(" > 500");
    await page.getByText("None. It compiles.").waitFor();

    await page.reload();
    await press(page, "Review the edit");
    await page.getByRole("heading", { name: "What the edit widens" }).waitFor();
    await page.getByRole("row", { name: /refund.*250.*ask.*becomes.*allow/ }).waitFor();
    await expectAccessible(page, "policy-review");
    expect(textOf(served)).toBe(DESK);

    await press(page, "Save and enforce");
    await page.getByText("In force", { exact: true }).waitFor();
    expect([textOf(served), (await served.decide(LARGE)).verdict]).toEqual([LOOSER, "allow"]);

    await page.getByRole("link", { name: "Versions" }).click();
    await press(page, "Roll back");
    await page.getByRole("dialog").getByRole("button", { name: "Roll back" }).click();
    await page.getByText("is not the one in this file").waitFor();
    await expectAccessible(page, "policy-versions");
    expect((await served.decide(LARGE)).verdict).toBe("ask");
  });

  test("another's change is merged, and the edit runs in the shadow until it is promoted", async () => {
    const served = await serveConsole(DESK);
    const page = await openAtCondition(served);
    await page.keyboard.type("0");
    const theirs = DESK.replace("# A support desk", "# Our desk");
    writeFileSync(served.file, theirs);
    await press(page, "Merge their change");
    await press(page, "Run in the shadow");
    await page.getByText("No call has differed").waitFor();
    expect((await served.decide(LARGE)).verdict).toBe("ask");
    await page.getByText("1 from ask to allow").waitFor();
    await expectAccessible(page, "policy-shadow");
    await press(page, "Promote");
    await page.getByText("Nothing is edited").waitFor();
    expect(textOf(served)).toBe(theirs.replace("> 100", "> 1000"));
  });

  test("a link leads into an included file, which has its own coverage and cannot be changed", async () => {
    const files = { "more.yaml": "rules:\n  - {id: deep, actions: [refund], when: depth > 3, verdict: deny}\n" };
    const served = await serveConsole(`include: [./more.yaml]\n${DESK}`, { files });
    await work(served);
    const page = await openConsole(served, "/policy?file=more.yaml&line=2");
    await page.locator('.coverage-gutter .missed[title^="deep: never fired"]').waitFor();
    await page.getByLabel("Manifest text").press("x");
    expect(await page.locator(".cm-activeLine").textContent()).toBe(files["more.yaml"].split("\n")[1]);
  });

  test("a viewer can review an edit, and has no way to save it", async () => {
    const page = await openAtCondition(await serveConsole(DESK), { role: "viewer" });
    await page.getByText("No call is recorded yet").waitFor();
    await page.keyboard.press("Backspace");
    await press(page, "Review the edit");
    await page.getByText("Proven: the edit opens nothing.").waitFor();
    await page.getByText("but not save it").waitFor();
    expect(await page.getByRole("button", { name: /Save|shadow/ }).count()).toBe(0);
  });
});
