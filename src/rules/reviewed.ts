// Two sound edits can merge into a rule or a config that does not load. It then binds as it last did, so that whoever
// mends it cannot weaken it unseen.
import { literalPathspecs } from "../repo/git/listing.ts";
import { tryGit } from "../repo/git/run.ts";
import { CONFIG_PATH } from "../repo/stored_files.ts";
import { commitTree, type Tree } from "../repo/tree.ts";
import { filesInTree, unmigratedRule } from "../repo/version_3.ts";
import { mayHoldRule } from "./rule.ts";
import { readMigratedRules, type ReadOptions, readTreeRules, type TreeRules } from "./tree_rules.ts";

const MAX_VERSIONS = 20;

function brokenIn({ problems }: TreeRules): string[] {
  const paths = problems.filter(({ severity }) => severity === "error").map(({ path }) => path);
  return [...new Set(paths)].filter((path) => path === CONFIG_PATH || mayHoldRule(path));
}

/** The rules of a commit that has been through review. A file that never loaded stays as it is. */
export async function readReviewedRules(tree: Tree, options: ReadOptions): Promise<TreeRules> {
  let rules = await readMigratedRules(tree, options);
  const { workspace, workspace: { repository, prefix }, lastCommit } = tree;
  const broken = brokenIn(rules);
  if (broken.length === 0 || !repository || !lastCommit || unmigratedRule(filesInTree(tree))) return rules;
  const asked = ["log", "--first-parent", "--format=%P", `-${MAX_VERSIONS}`, lastCommit];
  const parents = tryGit(repository, [...asked, ...literalPathspecs(prefix, broken)])?.match(/^\w+/gm) ?? [];
  for (const parent of parents) {
    const [left, earlier] = [brokenIn(rules), commitTree(workspace, parent)];
    const putBack = (paths: string[]) =>
      readTreeRules(
        rules.tree.overlaid(
          paths.flatMap((path) => earlier.version(path) ?? []),
          paths.filter((path) => !earlier.version(path)),
        ),
        options,
      );
    const still = brokenIn(await putBack(left));
    const mended = left.filter((path) => !still.includes(path));
    // Taking a file away mends only another, whose id it had too.
    if (mended.some((path) => earlier.version(path))) rules = await putBack(mended);
    if (brokenIn(rules).length === 0) break;
  }
  return rules;
}
