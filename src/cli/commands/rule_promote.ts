import { moveCommand } from "../rule/move_command.ts";

export default moveCommand("promote", {
  summary: "Raise a trap to an invariant, or an invariant to a gate",
  details: "The file moves to its new folder, and only its `type` and `enforcement` change.",
});
