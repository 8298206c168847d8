name: Aegis
description: Install Aegis and check a pull request against the rules on its base. Check out with fetch-depth 0 first.
inputs:
  version:
    description: The release to install. By default, the version of this action.
  releases:
    description: Where releases are. By default, those of this action's repository.
  archive:
    description: Install this local archive instead, verified by the SHA256SUMS beside it.
  git:
    description: Build from this git URL instead.
  ref:
    description: With git, the branch, tag or commit to build.
  base:
    description: The commit to compare with. By default, the target branch, or what a push replaced.
  workspace:
    description: The folder that holds .aegis/.
    default: .
  token:
    description: Reads a pull request's target and approvals, and the tip that a forced push replaced.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_RELEASES: ${{ inputs.releases }}
        INPUT_ARCHIVE: ${{ inputs.archive }}
        INPUT_GIT: ${{ inputs.git }}
        INPUT_REF: ${{ inputs.ref }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_WORKSPACE: ${{ inputs.workspace }}
        GH_TOKEN: ${{ inputs.token }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        BASE_BRANCH: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
        QUEUED_AFTER: ${{ github.event.merge_group.base_sha }}
        PULL_REQUEST_URL: ${{ github.event.pull_request.url }}
        PUSHED_OVER: ${{ github.event.before }}
        OTHER_DEFAULT_BRANCH: ${{ github.ref_name != github.event.repository.default_branch && github.event.repository.default_branch || '' }}
        IS_WORK_BRANCH: ${{ github.ref_name != github.event.repository.default_branch && !github.ref_protected }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
