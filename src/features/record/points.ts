// A restore point is what one call changed: each file's state before and after it.
import { DAY_MS } from "../../system/environment.ts";
import type { Shape } from "../../system/shape.ts";
import type { FileChange } from "./snapshot.ts";
import { isSameState } from "./states.ts";
import { LIMITS, type Store } from "./store.ts";

export interface Point {
  /** Short enough to type. It is not called `id`, which in these files always names content. */
  name: string;
  /** When the call began, and when its last change was seen. */
  time: number;
  ended: number;
  /** The command or the tool, with secrets masked. */
  call: string;
  changes: FileChange[];
  /** Where the call moved HEAD from. */
  formerHead?: string;
  /** No hook ran when the call ended, so this reaches to the next record or, with `present`, to now. */
  reach?: "next_record" | "present" | "while_running";
  /** It holds what changed after a call was declined or cut short, or its turn had ended, which may also hide what that call did. */
  isAfterCall?: boolean;
  /** `aegis undo` made it. */
  isUndo?: boolean;
}

const POINT: Shape<Point> = { name: "string", time: "number", ended: "number", call: "string" };

/** Its time spares every hook the reading of all points. */
const LAST_UNDO = "undone";

export function newPointName(): string {
  return crypto.randomUUID().slice(0, 6);
}

function readPoint(store: Store, file: string): Point | undefined {
  const point = store.read(file, POINT);
  return Array.isArray(point?.changes) ? point : undefined;
}

/** A call that runs beside others is recorded in stretches, which add up. */
export function joined(earlier: Point | undefined, later: Point): Point {
  const changes = new Map(earlier?.changes.map((change) => [change.path, change]));
  for (const change of later.changes) {
    changes.set(change.path, { ...changes.get(change.path) ?? change, after: change.after });
  }
  return {
    ...later,
    formerHead: earlier?.formerHead ?? later.formerHead,
    changes: [...changes.values()].filter(({ before, after }) => !isSameState(before, after)),
  };
}

export function savePoint(store: Store, point: Point): void {
  const file = `points/${point.name}.json`;
  store.write(file, joined(readPoint(store, file), point));
  if (point.isUndo) store.write(LAST_UNDO, {});
}

export function savedPoints(store: Store): Point[] {
  return store.list("points").flatMap((file) => readPoint(store, file) ?? [])
    .filter(({ ended }) => store.workspace.env.now() - ended < LIMITS.days * DAY_MS);
}

export function restoredSince(store: Store, time: number): FileChange[] {
  if ((store.timeOf(LAST_UNDO) ?? 0) < time) return [];
  return savedPoints(store).filter(({ isUndo, ended }) => isUndo && ended >= time).flatMap(({ changes }) => changes);
}
