import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { installed } from "../../backends/programs.js";
import { freePort, RedisServer } from "../../bench/redis-server.js";
import { projectPath, scratchFolder } from "../support/cli.js";
import { hasConda, isCi } from "../support/programs.js";
import { eventually } from "./desk.js";
import { linkIn, signIn, start } from "./processes.js";

const AHC_AGENT_TOKEN = "the-stacks-agent-token";
const COMPOSE = {
  name: "docker-compose",
  version: "5.5.1",
  variable: "DOCKER_COMPOSE",
  homepage: "https://docs.docker.com/compose",
};

test.skipIf(!hasConda && !isCi)("Compose accepts the stack, which publishes only on loopback", async () => {
  const program = await installed(COMPOSE);
  const config = (env) =>
    spawnSync(program, ["--env-file", "/dev/null", "config", "--format", "json"], {
      cwd: projectPath(),
      env,
      encoding: "utf8",
    });
  const { services } = JSON.parse(config({ AHC_AGENT_TOKEN }).stdout);
  expect(Object.values(services).flatMap(({ ports = [] }) => ports)).toMatchObject([{ host_ip: "127.0.0.1" }]);
  expect(services.agent.environment).toEqual({ AHC_AGENT_TOKEN });
  expect(config({}).stderr).toContain("AHC_AGENT_TOKEN");
});

test("the stack's commands work as processes, and an ask outlasts a crash of Redis", async () => {
  const { services } = parse(readFileSync(projectPath("compose.yaml"), "utf8"));
  const settings = services.redis.command.slice(1).join(" ").split("--").slice(1);
  const redis = await new RedisServer(settings).start();
  onTestFinished(() => redis.remove());
  const port = await freePort();
  const local = (text) =>
    text
      .replace("redis://redis:6379", redis.url)
      .replace(/0\.0\.0\.0|(?<=\/\/)server/, "127.0.0.1")
      .replace("8484", port);
  const run = ({ command }) =>
    start(local(command).split(" "), { AHC_AGENT_TOKEN, XDG_STATE_HOME: scratchFolder() }, projectPath());

  const link = linkIn(await run(services.server).out.until(/curl/));
  const [, ...healthCheck] = JSON.parse(
    /HEALTHCHECK[^[]*(\[.*\])/.exec(readFileSync(projectPath("Dockerfile"), "utf8"))[1],
  );
  execFileSync(process.execPath, healthCheck.map(local));
  expect(await (await fetch(link)).text()).toContain("<title>ahc</title>");

  const agent = run(services.agent);
  await agent.out.until(/ask +refund/);
  const api = await signIn(link);
  const waiting = async () => (await api("/v1/approvals?status=pending")).approvals;
  await api(`/v1/approvals/${(await waiting())[0].id}/reject`, {});
  await agent.out.until(/T-1042 +allow +send_email/);

  await redis.stop();
  expect(spawnSync(process.execPath, healthCheck.map(local)).status).not.toBe(0);
  await redis.start();
  await eventually(waiting).toMatchObject([{ rule: "large-refund" }]);
});
