/**
 * The script that core runs in place of a provider. It starts the real one as its own child, so that
 * directory, environment and process group are what core meant. It shares these files with the recorder:
 *
 *   ready          the recorder's pid and certificates, renamed into place once `control` exists
 *   gone           there will be no recorder, or no longer is one
 *   control        a FIFO that takes `start PID`, `exit PID STATUS` and `done PID`
 *   PID.launch     which provider, for which session, with core's certificate
 *   PID.provider   the provider's pid, for the janitor
 *   PID.stdout, PID.stderr
 *   PID.handshake  the line for core, which the shim prints on SIGUSR1
 */
import { attemptAnything } from "../errors.js";
import type { Curve } from "../plugin/certificate.js";
import { readHead } from "../system/files.js";
import { shebang, shellQuote } from "../system/shell.js";

export interface ShimSettings {
  readonly provider: string;
  readonly binary: string;
  readonly version: string | null;
  /** Tells the recorder which session a launch belongs to. */
  readonly session: string;
  /** Shell code that sets `tfwire_dir` to the recorder's directory, and starts the recorder if that is needed. */
  readonly findRecorder: string;
}

/** The fields of `PID.launch`, each ended by a NUL. */
export const LAUNCH_FIELDS = [
  "session",
  "provider",
  "binary",
  "version",
  "corePid",
  "providerPid",
  "curve",
  "certificate",
] as const;

// Every variable has our prefix, since assigning to one that core exported would change it for the provider.
const BODY = String.raw`
tfwire_tries=0
while [ ! -f "$tfwire_dir/ready" ] && [ -d "$tfwire_dir" ] && [ ! -e "$tfwire_dir/gone" ] && [ $tfwire_tries -lt 2000 ]; do
  tfwire_tries=$((tfwire_tries + 1))
  command -p sleep 0.004
done
[ -O "$tfwire_dir" ] && [ ! -h "$tfwire_dir" ] && [ -f "$tfwire_dir/ready" ] && [ ! -e "$tfwire_dir/gone" ] || tfwire_direct "$@"
. "$tfwire_dir/ready"
tfwire_files=$tfwire_dir/$$
kill -0 "$tfwire_recorder" 2>/dev/null && echo 2>/dev/null >"$tfwire_files.launch" || tfwire_direct "$@"

# Opened for reading too, so that it never blocks.
tfwire_report() { echo "$@" 1<>"$tfwire_dir/control"; } 2>/dev/null

tfwire_child= tfwire_passed= tfwire_tee= tfwire_stderr=$tfwire_files.stderr
trap 'tfwire_woken=1' INT QUIT
trap 'tfwire_woken=1; kill -TERM $tfwire_child 2>/dev/null' TERM
trap 'tfwire_woken=1; kill -HUP $tfwire_child 2>/dev/null' HUP
trap 'tfwire_woken=1 tfwire_passed=1; IFS= read -r tfwire_line <"$tfwire_files.handshake"; printf "%s\n" "$tfwire_line"' USR1

# Core parses and drops a provider's log lines unless it is logging, so only then does it get them.
if [ -n "$TF_LOG$TF_LOG_PROVIDER" ] && command -p mkfifo "$tfwire_files.pipe"; then
  (trap '' TERM HUP; PATH=$PATH:/usr/bin:/bin; exec tee -a "$tfwire_files.stderr") <"$tfwire_files.pipe" >&2 &
  tfwire_tee=$! tfwire_stderr=$tfwire_files.pipe
fi

{
  (
    [ -z "$PLUGIN_CLIENT_CERT" ] || PLUGIN_CLIENT_CERT=$tfwire_certificate
    [ -n "$PLUGIN_UNIX_SOCKET_DIR" ] || export PLUGIN_UNIX_SOCKET_DIR="$tfwire_dir"
    exec "$tfwire_binary" "$@"
  ) <&3 3<&- >>"$tfwire_files.stdout" 2>>"$tfwire_stderr" &
} 3<&0
tfwire_child=$!
echo $tfwire_child >"$tfwire_files.provider"
printf '%s\0' "$tfwire_session" "$tfwire_provider" "$tfwire_binary" "$tfwire_version" \
  $PPID $tfwire_child $tfwire_curve "$PLUGIN_CLIENT_CERT" >"$tfwire_files.launch"
tfwire_report start $$
if [ -e "$tfwire_dir/gone" ] || ! kill -0 "$tfwire_recorder" 2>/dev/null; then
  kill -KILL $tfwire_child
  tfwire_direct "$@"
fi

# A trap cuts a wait short, so wait again.
tfwire_woken=1 tfwire_status=
while [ -n "$tfwire_woken" ]; do
  tfwire_woken=
  wait $tfwire_child 2>/dev/null
  tfwire_status=$?
  [ $tfwire_status -gt 128 ] || tfwire_woken=
done
[ -z "$tfwire_tee" ] || wait $tfwire_tee
tfwire_report exit $$ $tfwire_status

# A panic reaches core as plain lines on stderr.
[ $tfwire_status -eq 0 ] || [ -n "$tfwire_tee" ] ||
  command -p tail -c 1048576 "$tfwire_files.stderr" 2>/dev/null | LC_ALL=C command -p grep -av '^{' >&2
[ -n "$tfwire_passed" ] || command -p head -c 65536 "$tfwire_files.stdout" 2>/dev/null
tfwire_report done $$
exit $tfwire_status
`;

/**
 * Core's key is P-521, which some TLS libraries refuse, and recording must not hide that. Go's takes any
 * curve, so a Go program, known by the build id near its start, gets one that saves 10 ms at each launch.
 */
function curveFor(binary: string): Curve {
  return /Go\0\0|Go build ID/.test(attemptAnything(() => readHead(binary, 32 * 1024).toString("latin1")) ?? "")
    ? "P-256"
    : "P-521";
}

export function shimScript({ provider, binary, version, session, findRecorder }: ShimSettings): string {
  const settings = Object.entries({ provider, binary, version: version ?? "", session, curve: curveFor(binary) }).map(
    ([name, value]) => `tfwire_${name}=${shellQuote(value)}`,
  );
  return String.raw`${shebang()}
# Written by tfwire: this runs the real plugin, and has its traffic recorded.
${settings.join("\n")}

# Not started by core: perhaps by hand, with -debug.
[ -n "$TF_PLUGIN_MAGIC_COOKIE" ] || exec "$tfwire_binary" "$@"

# Core shows nothing of a provider's stderr, but there may be a terminal.
tfwire_direct() {
  printf 'tfwire: no recorder is running, so %s is not recorded\n' "$tfwire_provider" 2>/dev/null >/dev/tty
  exec "$tfwire_binary" "$@"
}

${findRecorder}
${BODY}`;
}
