/** With a full /tmp or few descriptors, the run ends as a direct one does, and what is lost is a gap with its reason. */
import { realpathSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ROOT, TOOLS } from "../../scripts/toolbox.js";
import { unique } from "../../src/collections.js";
import { expectSameAsDirect } from "../support/differential.js";
import { APPLY, configured, eventually, type Project, requiring } from "../support/harness.js";
import { onSmallDisk, smallDiskCommand } from "../support/small-disk.js";

const FULL = /the disk is full/;
const remarksIn = (stderr: string) => stderr.split("\n").filter((line) => line.startsWith("tfwire: "));

/** The command that runs `script` with the small disk as /tmp. What the test needs from the real /tmp is still there. */
function withSmallTmp(made: Project, script: string) {
  const paths = [made.root, ROOT, TOOLS, process.execPath].map((path) => realpathSync(path));
  const names = unique(paths.flatMap((path) => /^\/tmp\/([^/]+)/.exec(path)?.[1] ?? []));
  const binds = names.map((name) => `mkdir "$DISK/${name}"; mount --rbind "/tmp/${name}" "$DISK/${name}"`);
  return smallDiskCommand(made, [...binds, 'mount --rbind "$DISK" /tmp', script].join("\n"));
}

describe("with /tmp full", () => {
  test.each(["0", "20K", "44K"])("and %s free at the start", async (free) => {
    const { made, status, stderr } = await expectSameAsDirect(configured, (each, prefix) =>
      each.exec(withSmallTmp(each, `fill ${free}; ${prefix.join(" ")} terraform ${APPLY.join(" ")}`)),
    );
    expect([status, remarksIn(stderr)]).toEqual([
      0,
      [expect.stringMatching(/not recorded: .*\/tmp: the disk is full/)],
    ]);
    expect(await made.json("sessions")).toMatchObject([{ exit_status: 0, gap: expect.stringMatching(FULL) }]);
    expect(await made.findings()).toEqual([]);
  });

  test.each(["0", "8K", "500K"])("and %s free from the approval prompt on", async (free) => {
    const { made, status, stderr } = await expectSameAsDirect(configured, (each, prefix) => {
      const approve = `until grep -qs "Enter a value" ../printed; do sleep 0.05; done; fill ${free}; echo yes`;
      return each.exec(withSmallTmp(each, `(${approve}) | ${prefix.join(" ")} terraform apply >../printed`));
    });
    expect([status, remarksIn(stderr)]).toEqual([
      0,
      [
        expect.stringMatching(/random are not recorded: in \/tmp, the disk is full/),
        expect.stringContaining("with a gap"),
      ],
    ]);
    expect(await made.json("sessions")).toMatchObject([{ gap: expect.stringMatching(FULL) }]);
    expect([(await made.calls("method:plan")).length, await made.findings()]).toEqual([1, []]);
  });

  test("in the middle of a call, which is still recorded", async () => {
    const made = await configured(
      `${requiring({ time: "0.14.0" })}resource "time_sleep" "a" { create_duration = "1s" }`,
    );
    const fillLater = "(until grep -qs Creating ../printed; do sleep 0.05; done; fill) &";
    await made.must(withSmallTmp(made, `${fillLater}\n${made.recorded(...APPLY).join(" ")} >../printed`));
    expect(await made.calls("method:apply")).toMatchObject([{ status: "OK" }]);
    expect(await made.json("sessions")).toMatchObject([{ gap: expect.stringMatching(/^Log lines .* may be missing/) }]);
  });

  test("another directory is used if there is one", async () => {
    const made = await configured();
    await made.must(withSmallTmp(made, `fill; TMPDIR=$SANDBOX ${made.recorded(...APPLY).join(" ")}`));
    expect(await made.json("sessions")).toMatchObject([{ gap: null, launches: { length: 4 } }]);
  });

  test("under a standing shim", async () => {
    const made = await configured();
    await made.must(["tfwire", "wrap", "random", "--write"]);
    await made.must(withSmallTmp(made, `fill 20K; terraform ${APPLY.join(" ")}`));
    expect(Object.keys(made.instances())).toEqual(["random_pet.a"]);
    await eventually(async () =>
      expect(await made.json("sessions")).toMatchObject([{ live: false, gap: expect.stringMatching(FULL) }]),
    );
  });
});

test("wrap --write leaves the CLI configuration whole if its disk is full", async () => {
  const made = await configured();
  const config = made.write("../long.tfrc", `${made.read("../home/.terraformrc")}#`.padEnd(4090, "-"));
  const wrap = 'step wrap env TF_CLI_CONFIG_FILE="$DISK/rc" tfwire wrap random --write';
  const step = await onSmallDisk(made, `cp ${config} "$DISK/rc"; fill; ${wrap}; cmp ${config} "$DISK/rc"`);
  expect(step("wrap")).toMatchObject({ status: 2, stderr: expect.stringMatching(FULL) });
});

describe("with a low ulimit -n", () => {
  const limited = (limit: number, command: string[]) => ["sh", "-c", `ulimit -n ${limit}; exec "$@"`, "-", ...command];

  test.each([
    ["tfwire", (prefix: string[]) => limited(20, [...prefix, "terraform", ...APPLY])],
    [
      "tfwire with options",
      (prefix: string[]) => {
        const withOptions = prefix.flatMap((word) =>
          word === "run" ? [word, "--not-secret", "a", "--only", "b"] : word,
        );
        return limited(20, [...withOptions, "terraform", ...APPLY]);
      },
    ],
    ["a script", (prefix: string[]) => [...prefix, ...limited(20, ["terraform", ...APPLY])]],
  ])("set for %s, under which Node cannot start", async (_name, commandFor) => {
    const { status, stderr } = await expectSameAsDirect(configured, (made, prefix) => made.exec(commandFor(prefix)));
    expect([status, remarksIn(stderr)[0]]).toEqual([0, expect.stringContaining("not recorded: ulimit -n is 20")]);
  });

  test("that is enough for core, but not for the recorder to take every launch", async () => {
    const alias = (n: number) =>
      `provider "time" {\n alias = "a${n}"\n}\nresource "time_sleep" "a${n}" {\n provider = time.a${n}\n create_duration = "1s"\n}\n`;
    const source = requiring({ time: "0.14.0" }) + [1, 2, 3, 4, 5, 6].map(alias).join("");
    const { made, status, stderr } = await expectSameAsDirect(
      () => configured(source),
      (each, prefix) => each.exec(limited(56, [...prefix, "terraform", ...APPLY])),
    );
    expect([status, remarksIn(stderr)[0]]).toEqual([0, expect.stringContaining("too many files are open")]);
    expect(await made.json("sessions")).toMatchObject([{ gap: expect.stringContaining("ulimit -n") }]);
    expect(await made.errors()).toEqual([]);
    await made.expectNothingLeft();
  });
});
