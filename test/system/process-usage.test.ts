import { expect, test } from "vitest";
import { usageOf } from "../../src/system/process-usage.js";

test("a process's usage is what it reports of itself", () => {
  const { user, system } = process.cpuUsage();
  const usage = usageOf(process.pid);
  // The two parts are each rounded down to a hundredth of a second, and children that have ended add to them.
  expect(usage?.cpuMs).toBeGreaterThan((user + system) / 1000 - 30);
  expect(usage?.peakMemoryBytes).toBeGreaterThan(process.memoryUsage.rss() / 2);
  expect(usage?.peakMemoryBytes).toBeLessThan(process.resourceUsage().maxRSS * 1024 * 2);
});

test("a process that is gone has none", () => {
  expect(usageOf(2 ** 30)).toBeUndefined();
});
