// The exact way to get a change approved.
import { shellWord } from "../../../system/text.ts";
import type { Review } from "../review.ts";

const KEY = "~/.ssh/aegis_approval";

export interface AdviceStep {
  title: string;
  /** Each can be pasted into a shell as it is. */
  commands: string[];
}

/** The ways to an approval that a repository offers. */
export interface Routes {
  signers: boolean;
  review: boolean;
  trailer: boolean;
}

type Place = Pick<Review, "workspace" | "base">;

export const NEW_KEY: AdviceStep = {
  title: "If you have no SSH key, make one, and give it a passphrase",
  commands: [`mkdir -p ~/.ssh && ssh-keygen -t ed25519 -f ${KEY}`],
};

/** For advice that must stay on one line. */
export const KEY_STEPS = `\`${
  NEW_KEY.commands[0]
}\` (give it a passphrase), \`git config --global aegis.signingkey ${KEY}\``;

function workspaceFlag({ workspace: { prefix } }: Place): string {
  return prefix && ` --workspace ${shellWord(prefix.slice(0, -1))}`;
}

export function approveCommand(place: Place): string {
  return `aegis approve --base ${shellWord(place.base.fork.ref)}${workspaceFlag(place)}`;
}

/** A branch cannot list its own signer, so the key is merged first. */
export function firstSignerSteps(place: Place): AdviceStep[] {
  const base = place.base.fork.ref;
  const shown = base.endsWith("/HEAD") ? "the default branch" : base.replace(/^refs\/(remotes|heads)\//, "");
  return [
    NEW_KEY,
    {
      title: "In the repository's top folder, list your key on a branch of its own",
      commands: [
        `git switch --no-track -c aegis-signer ${shellWord(base)}`,
        `aegis init --signer${workspaceFlag(place)}`,
        'git add allowed_signers && git commit -m "Add a signer"',
      ],
    },
    { title: `Merge that branch into ${shown}. It needs no approval, and you do this only once`, commands: [] },
    { title: "Back on this branch, approve it, then push", commands: ["git fetch", approveCommand(place)] },
  ];
}

export function furtherSignerSteps(): AdviceStep[] {
  return [
    NEW_KEY,
    { title: "On a branch of its own, list your key", commands: ["aegis init --signer"] },
    { title: "Commit that, have a listed signer run `aegis approve` there, and merge it", commands: [] },
  ];
}

/** Numbered, with each command alone on its line. */
export function stepLines(steps: AdviceStep[]): string[] {
  return steps.flatMap(({ title, commands }, index) => [
    `${index + 1}. ${title}${commands.length > 0 ? ":" : "."}`,
    ...commands.map((command) => `     ${command}`),
  ]);
}

export function wayToApproval(place: Place, routes: Routes): string {
  const approve = `\`${approveCommand(place)}\``;
  const ways = [
    routes.review && "get a code owner's approving review of the latest commit and rerun this job",
    routes.signers && `have a listed signer run ${approve} on this branch and push`,
    routes.trailer && "change only .aegis/ and add an `Aegis-Weaken: REASON` commit trailer",
    !routes.review && !routes.signers && `list your SSH key and approve it yourself: ${approve} shows the steps`,
  ];
  return `Revert it, or ${ways.filter(Boolean).join(", or ")}.`;
}
