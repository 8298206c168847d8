// The real gh against a mock API. For the host github.localhost, gh speaks plain HTTP, here through a proxy.
import assert from "node:assert/strict";
import { parse } from "yaml";
import { installedGh } from "../support/gh.ts";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";

async function answer(routes, request) {
  const { pathname, searchParams } = new URL(request.url);
  if (pathname.endsWith("/rulesets")) {
    routes["/rules/branches/main"].push(...(await request.json()).rules.map((rule) => ({ ...rule, ruleset_id: 1 })));
  }
  const found = routes[pathname.replace("/repos/o/r", "")];
  if (typeof found === "function") return found(request);
  if (found === 403) return Response.json({ message: "API rate limit exceeded" }, { status: 403 });
  if (!found) return Response.json({ message: "Not Found" }, { status: 404 });
  const [size, page] = [Number(searchParams.get("per_page") ?? 30), Number(searchParams.get("page") ?? 1)];
  return Response.json(Array.isArray(found) ? found.slice((page - 1) * size, page * size) : found);
}

sandboxTest("doctor sets tier A up, a current review then approves, and a release needs green checks", async (box) => {
  const routes = {
    "": { default_branch: "main", permissions: { admin: false } },
    "/rules/branches/main": [],
    "/rulesets": {},
    "/rulesets/1": { current_user_can_bypass: "never" },
  };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => answer(routes, request));
  const proxy = `http://127.0.0.1:${server.addr.port}`;
  box.addTool("gh", installedGh());
  box.write({ "../event.json": '{"pull_request": {"number": 7}}' });
  Object.assign(box.env, { GH_HOST: "github.localhost", GH_TOKEN: "dummy", GH_REPO: "o/r", DO_NOT_TRACK: "1" });
  Object.assign(box.env, { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, GITHUB_REPOSITORY: "o/r" });
  box.env.GITHUB_EVENT_PATH = `${box.base}/event.json`;
  try {
    await box.aegis("init", "--yes", "--no-hooks", "--ci", "--releases", proxy);
    await box.commit({ CODEOWNERS: "* @owner\n" });
    await box.addRemote();
    const doctor = (...args) => box.json("doctor", "--github", "--tier", "A", ...args);
    assert.deepEqual([(await doctor()).code, (await doctor("--apply")).code], [1, 2]);
    assert.deepEqual(routes["/rules/branches/main"], []);
    const applied = await doctor("--apply", "--yes");
    assert.equal(applied.tier, "A", JSON.stringify(applied));
    for (const current_user_can_bypass of ["always", "pull_requests_only", undefined]) {
      routes["/rulesets/1"] = { current_user_can_bypass };
      assert.equal((await doctor()).tier, "C", current_user_can_bypass);
    }
    const rules = routes["/rules/branches/main"];
    const message = "Upgrade to GitHub Pro or make this repository public to enable this feature.";
    routes["/rules/branches/main"] = () => Response.json({ message }, { status: 403 });
    const onFreePlan = await doctor("--apply", "--yes");
    assert.deepEqual([onFreePlan.tier, onFreePlan.applied], ["C", false]);
    assert.match(JSON.stringify(onFreePlan), /free plan/);
    routes["/rules/branches/main"] = rules;

    await box.commit({ [Object.keys(NO_EVAL)[0]]: null });
    const sha = await box.git("rev-parse", "HEAD");
    routes["/pulls/7"] = { number: 7, user: { login: "author" }, base: { ref: "main" }, head: { sha } };
    for (
      const [login, permission] of Object.entries({ owner: "write", author: "write", bot: "write", guest: "read" })
    ) {
      routes[`/collaborators/${login}/permission`] = { permission };
    }
    const by = (login, state = "APPROVED", commit_id = sha) => (
      { user: { login, type: login === "bot" ? "Bot" : "User" }, state, commit_id }
    );
    const chatter = Array(120).fill(by("owner", "COMMENTED"));
    for (
      const [name, reviews, code] of [
        ["on a later page", [...chatter, by("owner"), ...chatter], 0],
        ["withdrawn on a later page", [by("owner"), ...chatter, by("owner", "CHANGES_REQUESTED")], 1],
        ["stale", [by("owner", "APPROVED", "0".repeat(40))], 1],
        ["dismissed", [by("owner", "DISMISSED")], 1],
        ["by those who may not", [by("author"), by("bot"), by("guest")], 1],
        ["rate limited", 403, 1],
      ]
    ) {
      routes["/pulls/7/reviews"] = reviews;
      const report = await box.json("check", "--ci");
      assert.deepEqual([report.code, /rate limit/.test(report.approval.problems)], [code, reviews === 403], name);
    }

    // The workflow's own steps. An old run that is repeated is judged by the target of today.
    const { jobs } = parse(box.read(".github/workflows/aegis.yml"));
    const api = "http://api.github.localhost/repos/o/r";
    const step = ({ run }, env) => box.run(["bash", "-ec", run], { env });
    const check = jobs.aegis.steps.find(({ id }) => id === "check");
    const runner = { WORKSPACE: ".", RUNNER_TEMP: box.base, GITHUB_OUTPUT: `${box.base}/output` };
    const repeated = { ...runner, BASE_BRANCH: "lax", GITHUB_RUN_ATTEMPT: "2" };
    assert.match((await step(check, { ...repeated, PULL_REQUEST_URL: `${api}/pulls/7` })).stdout, /Weakened/);
    assert.match((await step(check, { ...repeated, PULL_REQUEST_URL: `${api}/pulls/8` })).stdout, /cannot tell/);
    routes["/pulls/8"] = { merged: true, base: { ref: "main" } };
    assert.equal((await step(check, { ...repeated, PULL_REQUEST_URL: `${api}/pulls/8` })).code, 0);
    const reruns = [];
    routes["/actions/runs/2/rerun"] = ({ method }) => Response.json(reruns.push(method), { status: 201 });
    for (const conclusions of [[], ["failure", "success"], ["failure", "failure"]]) {
      const workflow_runs = conclusions.map((conclusion, index) => ({ id: index + 1, conclusion }));
      routes["/actions/workflows/aegis.yml/runs"] = { workflow_runs };
      const env = { ACTIONS_URL: `${api}/actions`, WORKFLOW: "aegis.yml", HEAD: sha };
      const { code, stdout } = await step(jobs.rerun.steps[0], env);
      assert.deepEqual([code, stdout.includes("::warning")], [0, false]);
    }
    assert.deepEqual(reruns, ["POST"]);

    routes[`/commits/${sha}/status`] = { statuses: [] };
    for (const [status, conclusion, code] of [["behind", "success", 0], ["behind", null, 1], ["ahead", "success", 1]]) {
      routes[`/compare/main...${sha}`] = { status };
      routes[`/commits/${sha}/check-runs`] = { check_runs: [{ name: "aegis", status: "in_progress", conclusion }] };
      assert.equal((await box.json("doctor", "--release", sha)).code, code);
    }
  } finally {
    await server.shutdown();
  }
});
