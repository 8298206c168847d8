#!/bin/sh
# The step of action.yml. Its inputs arrive in the environment, so none is ever read as shell text.
set -eu

bin=$RUNNER_TEMP/aegis-bin
version=$INPUT_VERSION releases=$INPUT_RELEASES
if [ -z "$INPUT_ARCHIVE$INPUT_GIT" ]; then
  version=${version:-$(sed -n 's/^  "version": "\(.*\)",$/\1/p' "$GITHUB_ACTION_PATH/deno.json")}
  releases=${releases:-${AEGIS_RELEASES:-${ACTION_REPOSITORY:+$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases}}}
fi
# A build runs other people's code, which has no use for the token.
GH_TOKEN='' sh "$GITHUB_ACTION_PATH/scripts/install.sh" --dir "$bin" \
  ${version:+"--version=$version"} ${releases:+"--releases=$releases"} \
  ${INPUT_ARCHIVE:+"--archive=$INPUT_ARCHIVE"} ${INPUT_GIT:+"--git=$INPUT_GIT"} ${INPUT_REF:+"--ref=$INPUT_REF"}
printf '%s\n' "$bin" >>"$GITHUB_PATH"

PATH=$bin:$PATH WORKSPACE=$INPUT_WORKSPACE NAMED_BASE=$INPUT_BASE
# shellcheck source=rules/ci/check.sh
. "$GITHUB_ACTION_PATH/rules/ci/check.sh"

# Work in progress is rebased and takes in what others had approved. Its pull request is where it needs an approval.
if [ -n "$base" ] || [ "${IS_WORK_BRANCH:-}" != true ]; then
  judge
elif git merge-base --is-ancestor "$PUSHED_OVER" HEAD 2>/dev/null; then
  check --base "$PUSHED_OVER" --format github
else
  judge_whole
fi
