import { moveCommand } from "../rule/move_command.ts";

export default moveCommand("demote", {
  summary: "Lower a gate to an invariant, or an invariant to a trap",
  details: "Only its folder, `type` and `enforcement` change. For a reviewed rule this is a weakening.",
});
