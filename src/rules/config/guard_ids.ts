/** The guards of the agent hook, which config `checks` can switch off as it can a built-in check. */
export const SHELL_GUARD_IDS = [
  "git-reset-hard",
  "git-discard-changes",
  "git-clean-force",
  "git-push-force",
  "git-push-refspec",
  "git-push-mirror",
  "git-push-no-lease",
  "git-delete-default-branch",
  "git-stash-clear",
  "git-expire-history",
  "git-rewrite-history",
  "git-skip-hooks",
  "git-disable-hooks",
  "rm-recursive-dangerous",
  "rm-uncommitted-work",
  "destroy-secret-file",
  "delete-by-search",
  "read-credentials",
  "print-token",
  "run-download",
  "sql-destructive",
  "database-wipe",
  "dd-device",
  "mkfs",
  "recursive-permissions",
  "overwrite-shell-startup",
  "destroy-infrastructure",
  "guard-edit",
  "guard-command",
  "person-only",
] as const;

export type ShellGuardId = typeof SHELL_GUARD_IDS[number];

export const GUARD_IDS: readonly string[] = [...SHELL_GUARD_IDS, "new-allow-comment"];
