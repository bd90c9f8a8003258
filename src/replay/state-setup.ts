/** Gives one core command the state that it is to start from, in a place where it can do no harm. */
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { only, unique } from "../collections.js";
import { attempt, TfwireError } from "../errors.js";
import { sessionsOfDirectory } from "../fixture/commands.js";
import type { Fixture, FixtureSession } from "../fixture/read.js";
import type { CoreInvocation } from "../host/wrappers.js";
import { withOptionsAdded } from "../model/command-line.js";
import { appliesSavedPlan } from "../model/saved-plans.js";
import { logFailure } from "../system/debug.js";
import { type Environment, isFile, readBytes } from "../system/files.js";
import { askVersion } from "../terraform/core-version.js";
import { substituteDataDirectory } from "../terraform/data-directory.js";
import { withLocalBackend } from "../terraform/plan-backend.js";
import { type Workspace, workspaceOf } from "../terraform/workspace.js";
import { type Choice, chooseSession, statefulSessions } from "./choose-session.js";
import type { ProgressFile, SavedProgress } from "./progress-file.js";
import { whyStateIsReal } from "./real-state.js";
import { removeStaleOverrides, ScratchState, withoutEncryption } from "./scratch-state.js";
import { hasLegacyProviders, isEmptyStart, startStateText } from "./start-state.js";
import { readStateSummary, type StateSummary } from "./state-summary.js";

export interface StateContext {
  /** As if it had been recorded in the command's directory. */
  readonly fixture: Fixture;
  readonly progressFile: ProgressFile;
  /** A private directory for this command alone. */
  readonly directory: string;
  /** Use the state that core finds by itself, whatever that is. */
  readonly force: boolean;
  readonly notify: (message: string) => void;
}

const NO_CHOICE: Choice = { played: undefined, restartAt: undefined };

function writeState(path: string, content: string | Buffer): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o600 });
}

/** Call `prepare` before the command runs, and `finish` after it. */
export class StateSetup {
  /** The command line and the environment to run core with. */
  command: readonly string[];
  env: Environment;
  /** The fixture's sessions for this directory and workspace. `choice` has indexes into them. */
  readonly sessions: readonly FixtureSession[];
  choice = NO_CHOICE;
  /** What earlier commands have left, even if this one does not go on from there. */
  savedProgress: SavedProgress | undefined;

  private readonly scratch: ScratchState;
  private isInScratch = false;
  private removeOverride = (): void => {};
  private stateBefore: StateSummary | undefined;

  constructor(
    private readonly invocation: CoreInvocation,
    private readonly context: StateContext,
  ) {
    this.command = invocation.command;
    this.env = invocation.env;
    const { directory } = this.workspace;
    this.scratch = new ScratchState(dirname(context.progressFile.path), directory);
    const ofDirectory = statefulSessions(sessionsOfDirectory(context.fixture.sessions, directory));
    this.selectRecordedWorkspace(ofDirectory);
    const ofWorkspace = ofDirectory.filter(({ workspace }) => workspace === this.workspaceName);
    this.sessions = ofWorkspace.length > 0 ? ofWorkspace : ofDirectory;
  }

  /** As core will see it, with the changes that have been made so far. */
  get workspace(): Workspace {
    return workspaceOf([this.invocation.core, ...this.command.slice(1)], this.invocation.cwd, this.env);
  }

  /** Names the directory and the workspace in the progress file. */
  get place(): string {
    return `${relative(process.cwd(), this.workspace.directory)} ${this.workspaceName}`;
  }

  async prepare(): Promise<void> {
    const { progressFile, force } = this.context;
    const { workspace } = this;
    removeStaleOverrides(workspace.directory);
    const reason = force ? undefined : await whyStateIsReal(workspace, progressFile);
    if (workspace.command.subcommand === "init") {
      if (reason) this.skipBackend();
      return;
    }
    if (reason || (!force && this.scratch.isInUse)) this.useScratch(reason);
    const plan = force ? undefined : this.foreignPlan();
    if (plan) this.redirectPlan(plan);
    else await this.startSession();
    this.stateBefore = this.writtenState();
  }

  /** `hasSucceeded` says whether core has, and so whether a plan file is this command's own. */
  finish(hasSucceeded: boolean): void {
    const { progressFile } = this.context;
    const { command, directory, dataDirectory } = this.workspace;
    this.abandon();
    if (command.subcommand === "init") return;
    if (this.isInScratch && command.subcommand === "workspace") this.scratch.keepSelection(dataDirectory);
    const stateAfter = this.writtenState();
    if (stateAfter && !isDeepStrictEqual(stateAfter, this.stateBefore)) progressFile.addReplayedState(stateAfter);
    const savedPlan = resolve(directory, command.options.get("out") ?? "");
    // With --force, a plan may name a real backend.
    if (hasSucceeded && !this.context.force && isFile(savedPlan)) progressFile.addReplayedPlan(readBytes(savedPlan));
  }

  /** Undoes the change to the configuration's directory. */
  abandon(): void {
    this.removeOverride();
  }

  private get workspaceName(): string {
    return this.env.TF_WORKSPACE || this.scratch.selectedWorkspace || this.workspace.name;
  }

  /** A fresh copy of a configuration is in the default workspace, and `terraform.workspace` may be in its values. */
  private selectRecordedWorkspace(sessions: readonly FixtureSession[]): void {
    const recorded = only(unique(sessions.map(({ workspace }) => workspace)));
    const managesWorkspaces = ["init", "workspace"].includes(this.workspace.command.subcommand);
    const isChosen = this.workspaceName !== "default" || this.env.TF_WORKSPACE || this.scratch.selectedWorkspace;
    if (!recorded || recorded === "default" || managesWorkspaces || isChosen || this.context.force) return;
    // The name comes from the fixture, and becomes that of a directory.
    if (/^[\w-][\w.-]*$/.test(recorded)) this.env = { ...this.env, TF_WORKSPACE: recorded };
  }

  /** With `-backend=false`, `init` still reads the state of a backend that was set up before. So it must find none. */
  private skipBackend(): void {
    const isSetUp = this.workspace.backend !== "local";
    // The modules are installed then, and must not be installed again under the substitute's path.
    this.command = withOptionsAdded(this.command, isSetUp ? ["-backend=false", "-get=false"] : ["-backend=false"], [
      "cloud",
    ]);
    if (isSetUp) this.useDataDirectory(this.workspaceName);
  }

  private useDataDirectory(workspaceName: string): void {
    const files = this.scratch.dataFiles(workspaceName);
    this.env = {
      ...this.env,
      ...substituteDataDirectory(this.workspace, files, join(this.context.directory, "scratch")),
    };
  }

  private useScratch(reason: string | undefined): void {
    if (this.isInScratch) return;
    this.isInScratch = true;
    if (!this.scratch.isInUse) {
      const where = relative(process.cwd(), this.scratch.directory);
      this.context.notify(
        `${reason ?? "the recorded objects are not real here"}, so replay keeps a scratch state in ${where}`,
      );
    }
    this.scratch.create();
    this.useDataDirectory(this.workspaceName);
    this.env = { ...this.env, ...withoutEncryption(this.workspace, this.env) };
    this.removeOverride = this.scratch.addOverride(join(this.context.directory, "override.tf"));
  }

  /** The saved plan that the command applies, unless it was saved under replay and so names a state of replay's own. */
  private foreignPlan(): Buffer | undefined {
    const { command, directory } = this.workspace;
    const path = resolve(directory, command.operands[0] ?? "");
    const archive = command.subcommand === "apply" && isFile(path) ? readBytes(path) : undefined;
    return archive && !this.context.progressFile.isReplayedPlan(archive) ? archive : undefined;
  }

  /** Has core apply a copy of the plan that names the scratch state, which gets the state that the plan was made from. */
  private redirectPlan(archive: Buffer): void {
    const [name = ""] = this.workspace.command.operands;
    const plan = attempt([TfwireError], () => withLocalBackend(archive, this.scratch.backend));
    if (!plan || !this.command.includes(name)) {
      throw new TfwireError(
        `${name} was not saved under replay, and replay cannot change the backend that it names`,
        "Save the plan again, with `plan -out` under replay.",
      );
    }
    this.env = { ...this.env, TF_WORKSPACE: plan.workspace };
    this.useScratch(`${name} names a backend of its own`);
    const copy = join(this.context.directory, "plan");
    writeFileSync(copy, plan.archive, { mode: 0o600 });
    this.command = this.command.with(this.command.lastIndexOf(name), copy);
    this.replaceState(plan.priorState);
    const { played } = chooseSession({
      command: this.command,
      sessions: this.sessions,
      position: undefined,
      hasState: true,
    });
    this.choice = { played, restartAt: played ?? 0 };
  }

  private async startSession(): Promise<void> {
    const { fixture, progressFile, force, notify } = this.context;
    this.savedProgress = progressFile.progressIn(this.place);
    const { command, sessions } = this;
    const hasState = this.hasState();
    this.choice = chooseSession({ command, sessions, position: this.savedProgress?.position, hasState });
    const session = sessions[this.choice.restartAt ?? -1];
    if (force || !session?.startState || appliesSavedPlan({ command })) return;

    if (hasState) notify(`starting again from the state that session ${session.id} was recorded with`);
    if (isEmptyStart(session)) return this.replaceState(undefined);
    // The state has the ids of real objects, so it is not left where core would find it without replay.
    this.useScratch(undefined);
    const modernises = hasLegacyProviders(session) && !(await this.isLegacyCore());
    this.replaceState(startStateText(fixture, session, { modernises }));
  }

  /** An empty state counts while recorded applies remain, since a fixture can go on after a destroy. */
  private hasState(): boolean {
    const { state } = this.workspace;
    const summary = state && readStateSummary(state.read);
    if (!summary) return state === undefined;
    const used = new Set(this.savedProgress?.used);
    const isUnusedApply = ({ call }: Fixture["calls"][number]): boolean =>
      call.method.kind === "ApplyResourceChange" && !used.has(call.id);
    return !summary.isEmpty || (this.savedProgress !== undefined && this.context.fixture.calls.some(isUnusedApply));
  }

  private replaceState(content: string | Buffer | undefined): void {
    const path = this.workspace.state?.read;
    if (path === undefined) return;
    if (content !== undefined) writeState(path, content);
    else if (readStateSummary(path)?.isEmpty === false) rmSync(path);
    const summary = content === undefined ? undefined : readStateSummary(path);
    if (summary) this.context.progressFile.addReplayedState(summary);
  }

  private writtenState(): StateSummary | undefined {
    const { state } = this.workspace;
    return state && readStateSummary(state.written);
  }

  private async isLegacyCore(): Promise<boolean> {
    const answer = await askVersion(this.invocation).catch(logFailure("ask core for its version"));
    return /^0\.1[23]\./.test(answer?.version ?? "");
  }
}
