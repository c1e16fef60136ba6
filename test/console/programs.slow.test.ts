import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { publicKey } from "../../programs/registry/signature.js";
import { DESK, work } from "../authoring/support.js";
import { client } from "../serve/support.js";
import { scratchFolder } from "../support/cli.js";
import { expectAccessible, inBrowser, openConsole, serveConsole } from "./harness.js";

const PATH = "/v1/programs/refund-routine";

inBrowser("the Programs view", () => {
  test("a candidate is found, replayed beside its code, reviewed and signed", async () => {
    vi.stubEnv("AHC_PROGRAM_KEY_FILE", join(scratchFolder({}), "program.key"));
    onTestFinished(() => void vi.unstubAllEnvs());
    const manifest = `${DESK}programs: {keys: ["${publicKey()}"], reviewers: [lead]}\n`;
    const served = await serveConsole(manifest);
    const enroll = async (name, roles) =>
      (await served.operator("POST /v1/approvers", { name, roles })).body.credential;
    const [lead, other] = [await enroll("ana", ["lead"]), await enroll("ben", ["billing"])];
    await work(served);

    const page = await openConsole(served, "/programs");
    await page.getByText("No programs yet").waitFor();
    await page.getByRole("button", { name: "Find candidates" }).click();
    await page.getByText("Found 1 new candidate in 4 recorded sessions").waitFor();
    await expectAccessible(page, "programs");

    await page.getByRole("link", { name: "Policy", exact: true }).click();
    await page.getByLabel("Manifest text").press("Control+a");
    await page.keyboard.insertText(manifest.replace("> 100", "> 50"));
    await page.goto(`${served.url}/programs/refund-routine`);
    await page.getByText("Your edit of the policy changes run 3").waitFor();
    await page.getByLabel("Run").selectOption("2");
    await page
      .getByRole("listitem")
      .filter({ hasText: /refund.*allow.*becomes.*ask/ })
      .waitFor();
    expect(await page.getByLabel("Code").textContent()).toContain("await tools.refund(");
    await expectAccessible(page, "program");

    const { digest } = (await served.viewer(`GET ${PATH}`)).body;
    const review = (send, more?) => send(`POST ${PATH}/review`, { act: "review", digest, ...more });
    const refused = [served.viewer, served.operator, client(served.url, other)].map((send) => review(send));
    expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([403, 403, 403]);
    expect((await review(served.operator, { credential: lead, digest: "0".repeat(64) })).status).toBe(409);

    const theirs = await openConsole(served, "/programs/refund-routine", { token: lead });
    const act = async (name) => {
      await theirs.getByRole("button", { name }).click();
      await theirs.getByRole("dialog").getByRole("button", { name }).click();
    };
    await act("Accept and sign");
    await theirs.getByRole("alert").getByText("needs a review").waitFor();
    await theirs.keyboard.press("Escape");
    await act("Agree");
    await theirs.getByText("reviewed", { exact: true }).waitFor();
    await act("Accept and sign");
    await theirs.getByText("accepted", { exact: true }).waitFor();

    appendFileSync(join(served.folder, "ahc-programs", "refund-routine", "program.js"), "// \u202e<b>x</b>\n");
    await theirs.reload();
    await theirs.getByText("It was changed after it was signed").waitFor();
    expect(await theirs.getByLabel("Code").textContent()).toContain("// [U+202E]<b>x</b>");
  });
});
