import { expect, test } from "vitest";
import type { Task } from "../api/board";
import { inOrder } from "./columns";

const task = (id: string, priority: number, ...depends_on: string[]) =>
  ({ id, priority, depends_on }) as Task;

test("a task follows what it waits for, whatever its priority", () => {
  const tasks = [
    task("a", 3),
    task("b", 3),
    task("c", 1, "a"),
    task("d", 1, "c", "b"),
    task("e", 2, "elsewhere"),
  ];
  expect(inOrder(tasks).map(({ id }) => id)).toEqual(["e", "a", "c", "b", "d"]);
});
