// What each guard says: the harm, and the safer way.
import { shown } from "../../parse/shell/invocation.ts";
import { actionFinding, type Finding } from "../../repo/finding.ts";
import type { ShellGuardId } from "../../rules/config/guard_ids.ts";

interface Guard {
  harm: string;
  instead: string;
  asks?: true;
  isFinal?: true;
}

const STASH = "Run `git stash -u`, which can be undone";
const ASK_USER = "If it is really meant, ask the user to run it.";

const GUARDS: Record<ShellGuardId, Guard> = {
  "git-reset-hard": {
    harm: "This throws away uncommitted changes, or commits that no other branch has.",
    instead: `${STASH}, then \`git reset --keep REF\`.`,
  },
  "git-discard-changes": {
    harm: "This overwrites uncommitted changes, which git cannot bring back.",
    instead: `${STASH}, or \`git restore FILE\` for a file that you changed yourself.`,
  },
  "git-clean-force": {
    harm: "This deletes files that git has no copy of.",
    instead: `${STASH}, or list them with \`git clean -n\` and remove your own by name.`,
  },
  "git-push-force": {
    harm: "This rewrites the default branch on the remote, and with it other people's commits.",
    instead: "Push a feature branch, or undo a commit with `git revert`.",
  },
  "git-push-refspec": {
    harm: "This refspec overwrites or deletes the default branch on the remote.",
    instead: "Push a feature branch, or undo a commit with `git revert`.",
  },
  "git-push-mirror": {
    harm: "This overwrites every branch on the remote.",
    instead: "Push one branch: `git push origin BRANCH`.",
  },
  "git-push-no-lease": {
    harm: "A plain force-push overwrites commits that somebody else may have pushed.",
    instead: "Use `git push --force-with-lease`.",
    asks: true,
  },
  "git-delete-default-branch": {
    harm: "This deletes the default branch, with any commits that were not pushed.",
    instead: "To bring it up to date, run `git pull --ff-only` on it.",
  },
  "git-stash-clear": {
    harm: "This deletes every stash, the user's included.",
    instead: "Drop your own with `git stash drop stash@{N}`.",
  },
  "git-expire-history": {
    harm: "This removes the records by which lost commits are recovered.",
    instead: "Run plain `git gc`.",
  },
  "git-rewrite-history": {
    harm: "This rewrites the repository's whole history.",
    instead: `Remove a file from now on with \`git rm --cached FILE\`. ${ASK_USER}`,
  },
  "git-skip-hooks": {
    harm: "This skips the project's git hooks.",
    instead: "Run the command with its hooks, and fix what they report.",
  },
  "git-disable-hooks": {
    harm: "This switches off the project's git hooks.",
    instead: "Fix what the hook reports. If the hook is broken, tell the user.",
  },
  "rm-recursive-dangerous": {
    harm: "This deletes the whole work tree, git's own data, or files outside the project.",
    instead: "Name what to remove below the project's root, as in `rm -r dist`, or work in `mktemp -d`.",
  },
  "rm-uncommitted-work": {
    harm: "This deletes modified or untracked files, or a repository with work that exists nowhere else.",
    instead:
      "Save them first with `git stash -u -- FOLDER`, in a command of its own, or remove your own files by name. " +
      "In another work tree or a clone, commit the work there instead, and push a clone's.",
    asks: true,
  },
  "destroy-secret-file": {
    harm: "This destroys content that git lacks, in a file that may hold a secret. " +
      "Aegis keeps no copy of such a file, so nothing could bring it back.",
    instead: "Edit only the lines that you mean to change, or append with `>>`. If the content must go, ask the user.",
    asks: true,
  },
  "delete-by-search": {
    harm: "This deletes whatever a search finds, and the search reaches more than generated files.",
    instead: "Search inside the project and by name, as in `find . -name '*.pyc' -delete`.",
  },
  "read-credentials": {
    harm: "This exposes the content of a credential file.",
    instead:
      "List its names with `cut -d= -f1 .env`, test one with `grep -q`, or hand the file to the tool that uses it " +
      "(`--env-file`, `ssh -i`, `set -a; . ./.env`). Leave it out of a search with `--exclude='.env*'`.",
  },
  "print-token": {
    harm: "This prints a live token or secret.",
    instead: "Hand it straight to the tool that needs it, as in `TOKEN=$(gh auth token) npm run release`.",
  },
  "run-download": {
    harm: "This runs code from the network that nobody has read.",
    instead: "Save it with `curl -o FILE URL` and read it first, or use a package manager.",
  },
  "sql-destructive": {
    harm: "This drops or empties a database or a table.",
    instead: "Write a migration, or delete chosen rows with `DELETE ... WHERE`.",
  },
  "database-wipe": {
    harm: "This wipes a database.",
    instead:
      `Apply migrations forward, or have the framework reset the test database, as \`RAILS_ENV=test rails db:reset\` does. ${ASK_USER}`,
  },
  "dd-device": { harm: "This overwrites a disk.", instead: "Write to an image file, as in `dd of=disk.img`." },
  "mkfs": { harm: "This formats or wipes a disk.", instead: "Format an image file, as in `mkfs.ext4 disk.img`." },
  "recursive-permissions": {
    harm: "This changes the owner or mode of everything in a system folder or in home.",
    instead: "Change only the file that needs it, without `-R`.",
  },
  "overwrite-shell-startup": { harm: "This replaces the user's shell start-up file.", instead: "Append with `>>`." },
  "destroy-infrastructure": {
    harm: "This destroys infrastructure or stored data for good.",
    instead: `Show what would go with a plan, a listing or \`--dry-run\`. ${ASK_USER}`,
  },
  "guard-edit": {
    harm: "This changes something by which your own work is judged.",
    instead: "Change the code to fit. If the guard is wrong, tell the user why.",
    asks: true,
  },
  "guard-command": {
    harm: "This loosens or removes Aegis's checks.",
    instead: "Fix the findings. If the guard is wrong, tell the user why.",
    asks: true,
  },
  "person-only": {
    harm: "Only a person may run this.",
    instead: "Ask the user to run it in their own terminal.",
    isFinal: true,
  },
};

/** `target` is the path, branch or statement at stake. */
export function guardFinding(id: ShellGuardId, target?: string): Finding {
  const { harm, instead, asks, isFinal } = GUARDS[id];
  const action = { target: target && shown(target) };
  return actionFinding({
    rule: id,
    check: "guard",
    built_in: true,
    message: harm,
    help: instead,
    asks,
    isFinal,
    action,
  });
}
