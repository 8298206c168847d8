// What a CI service says about the branch that it is building.
import type { Environment } from "../system/environment.ts";
import { readText } from "../system/files.ts";
import { isRecord } from "../system/shape.ts";

interface Service {
  name: string;
  /** Set when the build is of a pull request. */
  request: string[];
  /** The branch that the pull request is meant for. */
  target: string[];
  /** The same, but in any other build it names that build's own branch. */
  targetOrOwn?: string[];
  /** The pull request's own branch. */
  source: string[];
  /** The branch of a build that is no pull request's. */
  branch: string[];
  defaultBranch?: string[];
}

/** The names of variables. GitHub says the rest in the file of its event. */
const SERVICES: Service[] = [
  { name: "GitHub", request: [], target: ["GITHUB_BASE_REF"], source: ["GITHUB_HEAD_REF"], branch: [] },
  {
    name: "GitLab",
    request: ["CI_MERGE_REQUEST_IID", "CI_OPEN_MERGE_REQUESTS"],
    target: ["CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME"],
    source: ["CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME"],
    branch: ["CI_COMMIT_BRANCH"],
    defaultBranch: ["CI_DEFAULT_BRANCH"],
  },
  {
    name: "Jenkins",
    request: ["CHANGE_ID", "ghprbPullId"],
    target: ["CHANGE_TARGET", "ghprbTargetBranch"],
    source: ["CHANGE_BRANCH", "ghprbSourceBranch"],
    branch: [],
  },
  {
    name: "Azure Pipelines",
    request: ["SYSTEM_PULLREQUEST_PULLREQUESTID"],
    target: ["SYSTEM_PULLREQUEST_TARGETBRANCH"],
    source: ["SYSTEM_PULLREQUEST_SOURCEBRANCH"],
    branch: [],
  },
  {
    name: "Bitbucket",
    request: ["BITBUCKET_PR_ID"],
    target: ["BITBUCKET_PR_DESTINATION_BRANCH"],
    source: [],
    branch: ["BITBUCKET_BRANCH"],
  },
  {
    name: "Buildkite",
    request: ["BUILDKITE_PULL_REQUEST"],
    target: ["BUILDKITE_PULL_REQUEST_BASE_BRANCH", "BUILDKITE_MERGE_QUEUE_BASE_BRANCH"],
    source: [],
    branch: ["BUILDKITE_BRANCH"],
    defaultBranch: ["BUILDKITE_PIPELINE_DEFAULT_BRANCH"],
  },
  {
    name: "Travis CI",
    request: ["TRAVIS_PULL_REQUEST"],
    target: [],
    targetOrOwn: ["TRAVIS_BRANCH"],
    source: ["TRAVIS_PULL_REQUEST_BRANCH"],
    branch: [],
  },
  {
    name: "Drone",
    request: ["DRONE_PULL_REQUEST"],
    target: [],
    targetOrOwn: ["DRONE_TARGET_BRANCH"],
    source: ["DRONE_SOURCE_BRANCH"],
    branch: [],
  },
  { name: "AWS CodeBuild", request: [], target: ["CODEBUILD_WEBHOOK_BASE_REF"], source: [], branch: [] },
  { name: "CircleCI", request: ["CIRCLE_PULL_REQUEST"], target: [], source: [], branch: ["CIRCLE_BRANCH"] },
];

interface CiBuild {
  /** The service, when it is building a pull request. */
  requestOn: string | undefined;
  target: string | undefined;
  /** In GitHub's merge queue, the commit that the group is built on. No branch need hold it yet. */
  targetCommit: string | undefined;
  /** The branch that is checked out, most often detached. */
  branch: string | undefined;
  defaultBranch: string | undefined;
  /** `origin` may be the contributor's fork. On other services it is always the project that the request is for. */
  mayRunInFork: boolean;
}

function githubEvent(env: Environment): unknown {
  const path = env.variable("GITHUB_EVENT_PATH");
  try {
    return path && JSON.parse(readText(path) ?? "{}");
  } catch {
    return undefined; // as in a container that was given the variables but not the file
  }
}

function textAt(value: unknown, path: string): string | undefined {
  const found = path.split(".").reduce((outer, key) => isRecord(outer) ? outer[key] : undefined, value);
  return typeof found === "string" ? found : undefined;
}

export function ciBuild(env: Environment): CiBuild {
  const named = (column: Exclude<keyof Service, "name">) =>
    SERVICES.flatMap((service) => service[column] ?? []).map((name) => env.variable(name)).find(Boolean)
      ?.replace(/^refs\/heads\//, "");
  // Buildkite and Travis say "false" where there is no pull request.
  const isSet = (name: string) => !["", "false"].includes(env.variable(name) ?? "");
  const isNotTarget = (name: string) =>
    isSet(name) && env.variable(name) !== env.variable("CI_MERGE_REQUEST_PROJECT_ID");
  const event = githubEvent(env);
  const isOnGithub = /^(pull_request|merge_group)/.test(env.variable("GITHUB_EVENT_NAME") ?? "");
  const requestOn = isOnGithub ? "GitHub" : SERVICES.find(({ request }) => request.some(isSet))?.name;
  return {
    requestOn,
    // A review of a pull request sets no variable for it.
    target: named("target") ?? (requestOn && named("targetOrOwn")) ?? textAt(event, "pull_request.base.ref"),
    targetCommit: textAt(event, "merge_group.base_sha"),
    branch: named("source") ?? named("branch") ?? /^refs\/heads\/(.+)/.exec(env.variable("GITHUB_REF") ?? "")?.[1],
    defaultBranch: named("defaultBranch") ?? textAt(event, "repository.default_branch"),
    mayRunInFork: isSet("CHANGE_FORK") || ["CI_PROJECT_ID", "CI_MERGE_REQUEST_SOURCE_PROJECT_ID"].every(isNotTarget),
  };
}

/** What the environment adds to the choice of a base, for the key of a cache. */
export function baseVariables(env: Environment): string {
  const { target, targetCommit, defaultBranch, mayRunInFork } = ciBuild(env);
  return JSON.stringify([target, targetCommit, defaultBranch, mayRunInFork]);
}
