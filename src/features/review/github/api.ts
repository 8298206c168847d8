// GitHub, reached only through the user's `gh`, which holds the credentials.
import type { Repository } from "../../../repo/git/repository.ts";
import { UserError } from "../../../system/errors.ts";
import { writeAtomic } from "../../../system/files.ts";
import { findProgram, runProgram, safePath } from "../../../system/programs.ts";
import { tryParseJson } from "../../../system/shape.ts";
import { withTemporaryFolderSync } from "../../../system/temporary.ts";

const PAGE_SIZE = 100;
const MAX_PAGES = 100;

export const PLAN_ADVICE =
  "GitHub's free plan protects no branch of a private repository. Make it public, or move to a paid plan.";
const LOG_IN = "Install gh and run `gh auth login`. In a workflow, set GH_TOKEN and grant `pull-requests: read`.";

export class GitHub {
  /** Without `slug`, gh takes the repository from GH_REPO or the remotes. */
  constructor(private readonly repository: Repository, private readonly slug = "{owner}/{repo}") {}

  /** `path` is empty or starts with a slash, and is below the repository's address. */
  get<T>(path: string): T {
    return this.call(path, []);
  }

  /** Undefined where GitHub answers 404, as it also does for what the token may not see. */
  find<T>(path: string): T | undefined {
    try {
      return this.get<T>(path);
    } catch (error) {
      if (error instanceof UserError && error.reason === "github_not_found") return undefined;
      throw error;
    }
  }

  /** Every page, or an error. `key` names the list where the answer is an object. */
  list<T>(path: string, key?: string): T[] {
    const items: T[] = [];
    for (let page = 1; page <= MAX_PAGES; page++) {
      const answer = this.get<Record<string, unknown> | null>(`${path}?per_page=${PAGE_SIZE}&page=${page}`);
      const batch = key ? answer?.[key] : answer;
      if (!Array.isArray(batch)) break;
      items.push(...batch);
      if (batch.length < PAGE_SIZE) return items;
    }
    throw failure(`${path} did not give a complete list`);
  }

  post(path: string, body: unknown): void {
    withTemporaryFolderSync((folder) => {
      writeAtomic(`${folder}/body.json`, JSON.stringify(body), { durable: false });
      this.call(path, ["--method", "POST", "--input", `${folder}/body.json`]);
    });
  }

  private call<T>(path: string, options: string[]): T {
    const program = findProgram(this.repository.env, "gh");
    if (!program) throw failure("gh is not on PATH");
    const { success, stdout, stderr } = runProgram(program, {
      args: ["api", `repos/${this.slug}${path}`, ...options],
      cwd: this.repository.top,
      stdin: "null",
      env: {
        ...safePath(this.repository.env),
        GH_PROMPT_DISABLED: "1",
        GH_NO_UPDATE_NOTIFIER: "1",
        GH_FORCE_TTY: "",
        CLICOLOR_FORCE: "0",
      },
    });
    if (!success) throw failure(stderr.trim().split("\n")[0] ?? "");
    const answer = tryParseJson(stdout);
    if (answer === undefined) throw failure("its answer is not JSON");
    return answer as T;
  }
}

/** By what gh printed. The first that matches decides. */
const FAILURES = [
  { sign: /rate limit/i, reason: "github_failed", hint: "Try again once the rate limit resets." },
  { sign: /Upgrade to GitHub/i, reason: "github_plan", hint: PLAN_ADVICE },
  {
    sign: /HTTP 403/,
    reason: "github_failed",
    hint: "Use an account or token that may do this. In a workflow, grant `pull-requests: read`.",
  },
  { sign: /HTTP 404/, reason: "github_not_found", hint: LOG_IN },
  { sign: /HTTP 5\d\d/, reason: "github_failed", hint: "Try again later." },
];

function failure(detail: string): UserError {
  const { reason = "github_failed", hint = LOG_IN } = FAILURES.find(({ sign }) => sign.test(detail)) ?? {};
  return new UserError(`Cannot ask GitHub: ${detail}`, { reason, hint });
}
