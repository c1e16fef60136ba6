import { expect, test } from "vitest";
import { DESK, LOOSER, SCENARIOS } from "../authoring/support.js";
import { expectAccessible, inBrowser, openConsole, serveConsole } from "./harness.js";

inBrowser("the Simulator view", () => {
  test("an episode is decided and explained, and leaves no trace", async () => {
    const served = await serveConsole(DESK);
    const page = await openConsole(served, "/simulator", { role: "viewer" });
    await page.getByRole("row", { name: /read_ticket.*allow.*tickets/ }).waitFor();
    await page.getByRole("button", { name: "Add a call" }).click();
    await page.getByLabel("Tool").last().fill("send_email");
    await page.getByLabel("Arguments").last().fill("{to: 1}");
    await page.getByRole("alert").getByText("Arguments of call 2: this is not JSON").waitFor();
    await page.getByLabel("Arguments").last().fill('{"to": "eve@elsewhere.test"}');
    await page.getByRole("heading", { name: "Why call 2 gets deny" }).waitFor();
    await page.getByText("Mail goes only to a colleague.").waitFor();
    await page.getByRole("heading", { name: "What would let it through" }).waitFor();
    await expectAccessible(page, "simulator-calls");

    await page.reload();
    await page.getByRole("button", { name: "Remove call 1" }).click();
    await page.getByLabel("Arguments").fill('{"to": "ana@acme.test"}');
    await page.getByRole("row", { name: /send_email.*allow/ }).waitFor();
    await page.getByLabel("Already tainted by").selectOption("tickets");
    await page.getByRole("row", { name: /send_email.*deny.*taint containment/ }).waitFor();
    await page.getByRole("heading", { name: "Why call 1 gets deny" }).waitFor();

    await page.getByRole("button", { name: "JSON" }).click();
    await page.getByLabel("Episode").fill('{"steps": [{"tool": "refund", "args": {"order_id": "A1", "amount": 5}}]}');
    await page.getByRole("row", { name: /refund.*allow.*\$0\.25/ }).waitFor();
    expect((await served.viewer("GET /v1/history")).body.events).toEqual([]);
  });

  test("scenarios run on the saved policy and on the edit; the matrix and the linking rules answer", async () => {
    const served = await serveConsole(DESK, { files: { "ahc.scenarios.yaml": SCENARIOS } });
    const page = await openConsole(served, "/policy");
    const follow = (name) => page.getByRole("link", { name, exact: true }).click();
    await page.getByLabel("Manifest text").press("Control+a");
    await page.keyboard.insertText(LOOSER);
    await follow("Simulator");
    await follow("Scenarios");
    await page.getByText("1 failed").waitFor();
    await page.getByText(/expected ask, got allow/).waitFor();
    await expectAccessible(page, "simulator-scenarios");
    await page.getByRole("button", { name: "Saved policy" }).click();
    await page.getByText("2 passed").waitFor();

    await follow("Matrix");
    await page.getByLabel("Profile").selectOption("triage");
    await page.getByRole("row", { name: /^refund( deny)+$/ }).waitFor();
    await page.getByLabel("Profile").selectOption("everything");
    const conditional = page.getByRole("row", { name: /^refund/ }).getByRole("button", { name: "allow if…" });
    await conditional.first().waitFor();
    await expectAccessible(page, "simulator-matrix");
    await conditional.first().click();
    await page.getByRole("dialog").getByText("large-refund").waitFor();
    await page.keyboard.press("Escape");

    await follow("Linking");
    await page.getByLabel("Context").fill('{"workflow": "triage"}');
    await page.locator(".facts").getByText("triage").waitFor();
    expect(await page.locator(".facts dd").last().textContent()).toBe("refund, send_email");
    await expectAccessible(page, "simulator-linking");
  });
});
