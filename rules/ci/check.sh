# shellcheck shell=sh
check() { aegis check --workspace "$WORKSPACE" --no-exec "$@"; }
commit_tree() { git -c user.name=Aegis -c user.email=aegis@invalid commit-tree --no-gpg-sign "$@"; }

# A run that is repeated keeps its old event, and so the target from before a retarget.
if [ -n "${PULL_REQUEST_URL:-}" ]; then
  if current=$(gh api "$PULL_REQUEST_URL" --jq 'select(.merged | not) | .base.ref'); then
    if [ -z "$current" ]; then
      echo "This pull request is merged already. There is nothing left to judge."
      exit 0
    fi
    BASE_BRANCH=$current
  elif [ "${GITHUB_RUN_ATTEMPT:-1}" != 1 ]; then
    echo "::error title=Aegis::gh cannot tell this pull request's target. Edit its title to start a new run."
    exit 2
  fi
fi

# No branch may hold the commit $1 any more, but GitHub still serves it by its id.
fetch_commit() {
  git cat-file -e "$1^{commit}" 2>/dev/null ||
    GIT_TERMINAL_PROMPT=0 git -c credential.helper= \
      -c "credential.helper=!f() { echo username=x-access-token; echo password=\$GH_TOKEN; }; f" \
      fetch --quiet --no-tags origin "$1"
}

base=${NAMED_BASE:-${BASE_BRANCH:+refs/remotes/origin/${BASE_BRANCH#refs/heads/}}}

# An entry of the merge queue lands on those ahead of it. With no --base, Aegis takes their commit from the event.
check_branch() {
  if [ -n "${QUEUED_AFTER:-}" ] && [ -z "${NAMED_BASE:-}" ]; then
    fetch_commit "$QUEUED_AFTER" >&2 && check --ci "$@"
  else
    check --ci --base "$base" "$@"
  fi
}

# As if it were a pull request for the earlier tip. With --base, the branch as it is now would supply the rules.
judge_rewrite() {
  joined=$(git log -1 --format=%B | commit_tree -p "$PUSHED_OVER" -p HEAD "HEAD^{tree}") &&
    git update-ref refs/remotes/origin/aegis-earlier-tip "$PUSHED_OVER" &&
    GITHUB_EVENT_NAME='' GITHUB_BASE_REF=aegis-earlier-tip check --ci --head "$joined" --format github
}

# The files that the commit $1 renamed into the .aegis/ of the folder $2, from one that is then gone.
renamed_from() {
  git -c core.quotePath=false diff-tree -r -M --diff-filter=R --name-status "$1^" "$1" |
    while IFS=$(printf '\t') read -r _ from to; do
      case "$from:$to" in *.aegis/*:"$2".aegis/*)
        git cat-file -e "$1:${from%%.aegis/*}.aegis" 2>/dev/null || echo "$from"
        ;;
      esac
    done
}

# A commit with what the workspace held before Aegis, under the name that it has now. Empty if it began with Aegis.
before_aegis() (
  here=$(git -C "$WORKSPACE" rev-parse --show-prefix)
  folder=$here
  tip=HEAD
  while :; do
    first=$(git rev-list --reverse "$tip" -- ":/$folder.aegis" ":/$folder*/.aegis/*" | { read -r one && echo "$one"; }) || true
    tip=$(git rev-parse --quiet --verify "$first^") || break
    from=$(renamed_from "$first" "$folder")
    [ -n "$from" ] || break
    folder=${from%%.aegis/*}
  done
  if [ -n "$tip" ] && [ "$folder" = "$here" ]; then
    echo "$tip"
    return
  fi
  export GIT_INDEX_FILE="$RUNNER_TEMP/aegis-before.index"
  git read-tree --empty
  if [ -n "$tip" ] && git cat-file -e "$tip:$folder" 2>/dev/null; then git read-tree --prefix="$here" "$tip:$folder"; fi
  commit_tree -m "Before Aegis" ${tip:+-p "$tip"} "$(git write-tree)"
)

# Every file. No baseline covers the built-in checks, so for them what the commit $1 had is old. Without one, that is
# what the default branch had or, on that branch, what was there before Aegis.
judge_whole() {
  old=${1:-$(git merge-base HEAD "refs/remotes/origin/${OTHER_DEFAULT_BRANCH:-}" 2>/dev/null || before_aegis)}
  check --all ${old:+--since "$old"} --format github
}

judge_forced_push() {
  status=0
  if fetch_commit "$PUSHED_OVER"; then
    judge_whole "$PUSHED_OVER" || status=$?
    judge_rewrite || {
      status=$?
      echo "::error title=Aegis::This forced push has landed, so nobody can approve it now. Restore what was not meant to go."
    }
    git update-ref -d refs/remotes/origin/aegis-earlier-tip
  else
    judge_whole || status=$?
    gap="The tip before this forced push cannot be fetched, so a rule that the push has weakened goes unseen."
    echo "::warning title=Aegis::$gap"
    printf '> [!WARNING]\n> %s\n\n' "$gap" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
  fi
  return "$status"
}

judge() {
  if [ -n "$base" ]; then
    check_branch --format github
  elif [ -z "$(printf %s "$PUSHED_OVER" | tr -d 0)" ]; then
    judge_whole # a new branch, or no push at all
  elif git merge-base --is-ancestor "$PUSHED_OVER" HEAD 2>/dev/null; then
    check --ci --base "$PUSHED_OVER" --format github
  else
    judge_forced_push
  fi
}
