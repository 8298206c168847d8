// A newer version of an action is routine where the job has nothing to steal and no right to write.
import { parse } from "yaml";
import type { Fields } from "../../../hosts/fields.ts";
import { HOSTS } from "../../../hosts/hosts.ts";
import { placePattern } from "../../../hosts/places.ts";
import type { Repository } from "../../../repo/git/repository.ts";
import type { Tree } from "../../../repo/tree.ts";
import { isSameJson } from "../../../system/collections.ts";
import { UserError } from "../../../system/errors.ts";
import { fieldsOf, isRecord } from "../../../system/shape.ts";
import { WORKFLOW_FILE } from "../../audit/check.ts";
import { GitHub } from "../github/api.ts";
import { scriptsWhere } from "./scripts.ts";

interface ActionTag {
  name: string;
  commit: { sha: string };
}

interface BumpContext {
  /** The tags of `OWNER/REPO` itself: GitHub would also serve a fork's commit under that name. It may throw. */
  tagsOf(slug: string): ActionTag[];
  /** A file through which a job could run Aegis. */
  aegisScript: string | undefined;
}

interface Bump {
  job: string;
  action: string;
  slug: string;
  from: string;
  to: string;
}

const USES = /^((\w[\w-]*\/\w[\w.-]*)(?:\/[\w./-]+)?)@([\w./-]+)$/;
const VERSION_TAG = /^v?\d{1,4}(\.\d+){0,2}$/;
const COMMIT = /^[0-9a-f]{40}$/;
const HOSTED = /^(ubuntu|windows|macos)-[\w.-]+$/i;
/** Such a run has the rights of another workflow, or of the default branch on a stranger's behalf. */
const PRIVILEGED_EVENTS = ["pull_request_target", "workflow_run", "workflow_call"];
/** They run no command of the repository or the workflow. */
const INERT_ACTION = /^actions\/(checkout|cache(\/\w+)?|setup-\w+|(up|down)load-artifact|labeler|stale)@/;
const HOOK_MANAGERS_FILE = /(^|\/)(\.(husky|githooks|lefthook)\/|\.pre-commit-config\.ya?ml$|\.?lefthook[\w.-]*$)/;
/** Aegis's folder and an allow comment start nothing. */
const NAMES_AEGIS = /(?<!\.)aegis(?!:\s*allow)/i;

/** Aliases are resolved, each into a copy of its own. */
function workflowIn(text: string): Fields | undefined {
  try {
    return fieldsOf(JSON.parse(JSON.stringify(parse(text, { logLevel: "error" }))));
  } catch {
    return undefined;
  }
}

function stepsOf(job: unknown): Fields[] {
  const { steps } = fieldsOf(job);
  return Array.isArray(steps) ? steps.map(fieldsOf) : [];
}

/** Also makes them in `before`, which then equals `after` unless there is more. */
function takeBumps(before: Fields, after: Fields): Bump[] {
  return Object.entries(fieldsOf(before.jobs)).flatMap(([job, fields]) =>
    stepsOf(fields).flatMap((step, index) => {
      const { uses } = stepsOf(fieldsOf(after.jobs)[job])[index] ?? {};
      const [, action, slug, from] = USES.exec(String(step.uses)) ?? [];
      const [, next, , to] = USES.exec(String(uses)) ?? [];
      if (!action || !slug || !from || !to || next !== action || from === to) return [];
      step.uses = uses;
      return [{ job, action, slug, from, to }];
    })
  );
}

/** The comment beside a version may change with it. */
function withoutVersions(text: string): string {
  return text.replace(/(\/[\w.-]+@)[\w./-]+(.*?)([ \t]+#.*)?$/gm, "$1$2");
}

function stringsIn(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}

function namesSecret(value: unknown): boolean {
  // The job's own token has only the job's rights.
  return stringsIn(value).some((text) => /\$\{\{[^]*\bsecrets\b(?!\.GITHUB_TOKEN\b)/i.test(text));
}

/** What one part of `${{ A || B }}` may stand for. A part that is not understood stands for itself. */
function valuesOf(part: string, matrix: unknown): unknown[] {
  const keys = /^matrix\.([\w.-]+)$/.exec(part)?.[1]?.split(".");
  if (!keys || !isRecord(matrix) || typeof matrix.include === "string") return [part.replace(/^'(.*)'$/, "$1")];
  const below = (values: unknown[], key: string) =>
    values.flatMap((one) => typeof one === "string" ? one : fieldsOf(one)[key] ?? []);
  return keys.reduce(below, [matrix, matrix.include].flat());
}

/** Each label that the job may ask for, also through its matrix. */
function runnersOf(job: Fields): unknown[] {
  return [job["runs-on"] ?? []].flat().flatMap((label) => {
    const parts = /^\$\{\{(.*)\}\}$/.exec(String(label))?.[1]?.split("||") ?? [];
    const values = parts.flatMap((part) => valuesOf(part.trim(), fieldsOf(job.strategy).matrix));
    return values.length > 0 ? values : [label];
  });
}

function whyPrivileged(workflow: Fields, name: string): string | undefined {
  const job = fieldsOf(fieldsOf(workflow.jobs)[name]);
  const permissions = "permissions" in job ? job.permissions : workflow.permissions;
  const isReadOnly = permissions === "read-all" ||
    (isRecord(permissions) && Object.values(permissions).every((right) => right === "read" || right === "none"));
  if ("<<" in job || "<<" in workflow) return "takes keys from elsewhere, with <<";
  if (permissions === undefined) return "has no `permissions`, so its token may write";
  if (!isReadOnly) return "has rights beyond reading";
  if ("environment" in job) return "uses an environment";
  if ("secrets" in job || namesSecret([job, { ...workflow, jobs: undefined }])) return "is given secrets";
  return runnersOf(job).every((label) => HOSTED.test(String(label))) ? undefined : "may run on a machine of your own";
}

/** Over the parts that both have: `v4` moves along, so neither it nor `v4.1` is above the other. */
function compareVersions(one: string, other: string): number {
  const partsOf = (tag: string) => tag.replace(/^v/, "").split(".").map(Number);
  const others = partsOf(other);
  return partsOf(one).map((part, index) => part - (others[index] ?? part)).find(Boolean) ?? 0;
}

function whyNotHigher({ action, slug, from, to }: Bump, { tagsOf }: BumpContext): string | undefined {
  if (COMMIT.test(from) && !COMMIT.test(to)) return `${action} is no longer pinned to a commit`;
  const versionsOf = (ref: string) =>
    (COMMIT.test(ref) ? tagsOf(slug).filter(({ commit }) => commit?.sha === ref).map(({ name }) => name) : [ref])
      .filter((name) => VERSION_TAG.test(name));
  const unknown = [to, from].find((ref) => versionsOf(ref).length === 0);
  if (unknown) return `${unknown} is no version tag of ${slug}`;
  const orders = versionsOf(to).flatMap((next) => versionsOf(from).map((last) => compareVersions(next, last)));
  if (orders.some((order) => order > 0) && orders.every((order) => order >= 0)) return undefined;
  return `${action} ${versionsOf(to)[0]} is not above ${versionsOf(from)[0]}`;
}

function startsNothing(workflow: Fields): boolean {
  return Object.values(fieldsOf(workflow.jobs)).every((job) =>
    !("uses" in fieldsOf(job)) && stepsOf(job).every(({ uses }) => INERT_ACTION.test(String(uses)))
  );
}

function whyNotRoutine(workflow: Fields, bumps: Bump[], context: BumpContext): string | undefined {
  if (/aegis/i.test(JSON.stringify(workflow))) return "this workflow runs Aegis";
  if (context.aegisScript && !startsNothing(workflow)) {
    return `this workflow may run Aegis, through ${context.aegisScript}`;
  }
  const events = [workflow.on, Object.keys(fieldsOf(workflow.on))].flat();
  const event = PRIVILEGED_EVENTS.find((name) => events.includes(name));
  if (event) return `this workflow runs on ${event}`;
  for (const { job } of bumps) {
    const why = whyPrivileged(workflow, job);
    if (why) return `the job "${job}" ${why}`;
  }
  try {
    return bumps.map((bump) => whyNotHigher(bump, context)).find(Boolean);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return `the commit's tag is unknown. ${error.message}. ${error.hint}`;
  }
}

interface BumpJudgement {
  whyNotRoutine?: string;
  /** A commit is involved, whose tag only GitHub can tell. */
  isPinned: boolean;
}

/** Undefined if the edit changes no action's version. */
export function judgeBumps(from: string, to: string, context: BumpContext): BumpJudgement | undefined {
  const before = workflowIn(from);
  const after = workflowIn(to);
  const bumps = before && after ? takeBumps(before, after) : [];
  if (!after || bumps.length === 0) return undefined;
  const isAll = isSameJson(before, after) && withoutVersions(from) === withoutVersions(to);
  const isPinned = bumps.some(({ from, to }) => COMMIT.test(from) || COMMIT.test(to));
  return { isPinned, whyNotRoutine: isAll ? whyNotRoutine(after, bumps, context) : "more than versions changed" };
}

/** No job starts an agent's hooks or servers, nor a workflow that cannot be called. A commit hook is not the barrier. */
export async function aegisScriptIn(tree: Tree): Promise<string | undefined> {
  const forAgents = placePattern(
    HOSTS.flatMap(({ files: { hooks, mcp, permissions = [] } }) => [...hooks.project, ...mcp.project, ...permissions]),
  );
  const isStartable = (text: string, path: string) =>
    WORKFLOW_FILE.test(path)
      ? text.includes("workflow_call")
      : HOOK_MANAGERS_FILE.test(path)
      ? /--ci\b/.test(text)
      : !forAgents.test(path) && !/(^|\/)(\.git\w+|CODEOWNERS|allowed_signers)$/.test(path);
  const found = await scriptsWhere(tree, (text, path) => NAMES_AEGIS.test(text) && isStartable(text, path));
  return found ? [...found.keys()][0] : "a file that this partial clone lacks";
}

/** Nothing is asked of GitHub until a commit needs its tag, and then once for each repository. */
export async function bumpContext(repository: Repository, tree: Tree): Promise<BumpContext> {
  const known = new Map<string, ActionTag[]>();
  return {
    aegisScript: await aegisScriptIn(tree),
    tagsOf(slug) {
      const tags = known.get(slug) ?? new GitHub(repository, slug).list<ActionTag>("/tags");
      known.set(slug, tags);
      return tags;
    },
  };
}
