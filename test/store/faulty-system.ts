/** Makes the functions of node:fs report what a test cannot arrange for real. Each change lasts until the test ends. */
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { onTestFinished, vi } from "vitest";

export const MIB = 1024 * 1024;

export const errorWith = (code: string) => Object.assign(new Error(code), { code });

/** Replaces a function. The replacement gets the real one, and then the arguments. */
export function replaceFs(name: string, replacement) {
  const real = fs[name];
  const spy = vi.spyOn(fs, name).mockImplementation((...args) => replacement(real, ...args));
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}

/** Every disk reports the numbers in the result, which the test can change. */
export function reportSpace(space: { free: number; total: number; inodes?: number }) {
  const statfs = replaceFs("statfsSync", () => ({
    bsize: 1,
    bavail: space.free,
    blocks: space.total,
    files: 1000,
    ffree: space.inodes ?? 1000,
  }));
  return Object.assign(space, { statfs });
}
