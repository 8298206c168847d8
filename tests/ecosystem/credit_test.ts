// The real gh against a mock API on loopback. For the host github.localhost, gh speaks plain HTTP.
import assert from "node:assert/strict";
import { installedGh } from "../support/gh.ts";
import { APP, earnCredit, rowsOf, run, testedRepository } from "../support/receipts.ts";
import { sandboxTest } from "../support/sandbox.ts";

sandboxTest("sync confirms credit through the real gh, after a refusal", async (box) => {
  await testedRepository(box);
  await box.commit({ "app.py": `${APP}y = 1\n` });
  await earnCredit(box);
  await box.git("push", "-q", "origin", "work:main");
  const [landing, asked] = [await box.git("rev-parse", "HEAD"), []];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const { pathname, searchParams } = new URL(request.url);
    return asked.push(`${pathname} ${searchParams.get("head_sha")}`) === 1
      ? Response.json({ message: "API rate limit exceeded" }, { status: 403 })
      : Response.json({ total_count: 1, workflow_runs: [run(landing)] });
  });
  const proxy = `http://127.0.0.1:${server.addr.port}`;
  box.addTool("gh", installedGh());
  Object.assign(box.env, { GH_HOST: "github.localhost", GH_TOKEN: "dummy", GH_REPO: "o/r", DO_NOT_TRACK: "1" });
  Object.assign(box.env, { HTTP_PROXY: proxy, HTTPS_PROXY: proxy });
  try {
    assert.match((await box.aegis("sync")).stdout, /1 landed.*\nCannot ask GitHub: .*rate limit/);
    assert.match((await box.aegis("sync")).stdout, /1 confirmed/);
  } finally {
    await server.shutdown();
  }
  assert.deepEqual(asked, Array(2).fill(`/repos/o/r/actions/workflows/aegis.yml/runs ${landing}`));
  assert.deepEqual(rowsOf(box, "outcome").map(({ rule, outcome }) => [rule, outcome]), [["no-eval", "tp"]]);
});
