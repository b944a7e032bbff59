import { expect, test } from "vitest";
import { withoutAdvice } from "./Explained";

test.each([
  ["check may not run; read the file, then run `agentd project trust`", "check may not run."],
  ["not ok 1; not ok 2\nSend its session a message, or run `agentd task retry t1`.", "not ok 1; not ok 2"],
  ["waits for t1; t1 failed, so run `agentd task retry t1` or drop it", "waits for t1; t1 failed."],
  ["it changed no file; answer it", "it changed no file; answer it"],
])("%j", (text, rest) => expect(withoutAdvice(text)).toBe(rest));
