# shellcheck shell=sh disable=SC2154
#
# The shim: what core runs in place of a provider. It starts the real provider as its own child, so that the working
# directory, the environment and the process group are the ones that core meant, and has a recorder proxy the traffic.
#
# tfwire writes a copy of this script for each provider, after provider.sh and with these variables:
#
#   tfwire_provider, tfwire_binary, tfwire_version    which provider this is
#   tfwire_session                                    which of the recorder's sessions its launches belong to
#   tfwire_curve                                      which of the recorder's certificates the provider is given
#   tfwire_dir                                        the recorder's directory; in a standing shim, standing.sh sets it
#   tfwire_reason                                     what to tell the user if there is no recorder
#   tfwire_config, tfwire_user_config                 under `run`, the TF_CLI_CONFIG_FILE of core and that of the user
#   tfwire_project                                    under `run`, the directory whose lock file chose the binary
#
# Every variable has that prefix, because assigning to one that core exported would change it for the provider.
#
# The shim and the recorder share these files in the recorder's directory. PID is the shim's.
#
#   ready          the recorder's pid and certificates, as shell code; it appears once `control` exists
#   gone           there will be no recorder, or there no longer is one
#   control        a FIFO on which the shim reports `start PID`, `exit PID STATUS` and `done PID`. For a launch
#                  that is not recorded, it reports `missed PID SESSION PROVIDER REASON`.
#   PID.launch     what was launched, as fields that each end in a NUL
#   PID.declined   the same file, renamed by a recorder that cannot take the launch
#   PID.provider   the provider's pid, so that it can be killed if the recorder dies
#   PID.stdout     the provider's output, with its handshake line
#   PID.stderr     the provider's log
#   PID.handshake  the handshake line for core, which names the recorder's socket; SIGUSR1 says that it is there

# tfwire has core write its log to the file that TFWIRE_CORE_LOG names. A core that the provider runs must not write
# there too. If TF_TEMP_LOG_PATH names another file, the user has set it.
if [ -n "$TFWIRE_CORE_LOG" ]; then
  [ "$TF_TEMP_LOG_PATH" != "$TFWIRE_CORE_LOG" ] || unset TF_TEMP_LOG_PATH
  unset TFWIRE_CORE_LOG
fi

# Without core's cookie, somebody is starting the provider by hand, perhaps with -debug.
[ -n "$TF_PLUGIN_MAGIC_COOKIE" ] || tfwire_exec "$@"

# Core hides a provider's stderr, so the warning goes to the terminal, if there is one.
tfwire_run_unrecorded() {
  printf 'tfwire: %s is not recorded: %s\n' "$tfwire_provider" "$tfwire_reason" 2>/dev/null >/dev/tty
  tfwire_exec "$@"
}

tfwire_recorder_is_alive() {
  [ ! -e "$tfwire_dir/gone" ] && kill -0 "$tfwire_recorder" 2>/dev/null
}

# The FIFO is opened for reading too, so that this never blocks. It needs no room on the disk.
tfwire_report() {
  echo "$@" 1<>"$tfwire_dir/control"
} 2>/dev/null

# The recorder tells the user of this, and marks the gap.
tfwire_run_missed() {
  tfwire_report missed $$ "$tfwire_session" "$tfwire_provider" $tfwire_miss
  tfwire_exec "$@"
}

# 1. Keep the overrides from any other core. This core has read its CLI configuration, and has run no provisioner yet.
# A provisioner will inherit that path from core, so the file is replaced with one that has only the user's settings.

if [ -n "$tfwire_config" ]; then
  [ ! -e "$tfwire_config.next" ] || command -p mv -f "$tfwire_config.next" "$tfwire_config" 2>/dev/null
  TF_CLI_CONFIG_FILE=$tfwire_user_config
  [ -n "$tfwire_user_config" ] || unset TF_CLI_CONFIG_FILE
fi

# A script that is named like core may have started the real one somewhere else.
tfwire_miss=cannot-write
# shellcheck disable=SC3013
if [ -n "$tfwire_project" ] && ! [ . -ef "$tfwire_project" ]; then
  tfwire_miss=other-directory
  tfwire_use_locked_build "Run \`tfwire run\` in this directory."
fi

# 2. Wait for the recorder, for about ten seconds at most. Without one, the provider runs as it would have.

tfwire_tries=0
while [ -d "$tfwire_dir" ] && [ ! -f "$tfwire_dir/ready" ] && [ ! -e "$tfwire_dir/gone" ] && [ $tfwire_tries -lt 2000 ]; do
  tfwire_tries=$((tfwire_tries + 1))
  command -p sleep 0.004
done
# `ready` is run as code, so it must be in a directory of this user's own.
if [ ! -O "$tfwire_dir" ] || [ -h "$tfwire_dir" ] || [ ! -f "$tfwire_dir/ready" ]; then
  tfwire_run_unrecorded "$@"
fi
# shellcheck source=/dev/null
. "$tfwire_dir/ready"
tfwire_recorder_is_alive || tfwire_run_unrecorded "$@"
[ $tfwire_miss != other-directory ] || tfwire_run_missed "$@"
tfwire_files=$tfwire_dir/$$
echo 2>/dev/null >"$tfwire_files.stdout" >"$tfwire_files.stderr" >"$tfwire_files.launch" || tfwire_run_missed "$@"

# 3. Handle signals. A provider lives on after most of them, so the shim does too, and a signal for the process group
# reaches the provider by itself. Each trap notes that it has cut `wait` short.

tfwire_child=
tfwire_signal_status=-1
tfwire_sent_handshake=
tfwire_send_handshake() {
  # The signal may also be one for the whole group, at any time.
  if [ -z "$tfwire_sent_handshake" ] && IFS= read -r tfwire_line 2>/dev/null <"$tfwire_files.handshake"; then
    tfwire_sent_handshake=1
    printf '%s\n' "$tfwire_line"
  fi
}
trap 'tfwire_interrupted=1' INT QUIT PIPE ALRM VTALRM USR2 XFSZ
trap 'tfwire_interrupted=1; tfwire_signal_status=143; kill -TERM $tfwire_child 2>/dev/null' TERM
trap 'tfwire_interrupted=1; tfwire_signal_status=129; kill -HUP $tfwire_child 2>/dev/null' HUP
trap 'tfwire_interrupted=1; tfwire_send_handshake' USR1

# 4. Start the provider. Unless core is logging, it would only parse the provider's log and drop it, so it gets none.

tfwire_tee=
tfwire_stderr=$tfwire_files.stderr
if [ -n "$TF_LOG$TF_LOG_PROVIDER" ] && command -p mkfifo "$tfwire_files.pipe"; then
  (
    trap '' INT QUIT TERM HUP PIPE ALRM VTALRM USR1 USR2 XFSZ
    PATH=$PATH:/usr/bin:/bin
    exec tee -a "$tfwire_files.stderr"
  ) <"$tfwire_files.pipe" >&2 &
  tfwire_tee=$!
  tfwire_stderr=$tfwire_files.pipe
fi

tfwire_exec_provider() {
  # A shell starts a background command with these two ignored, which core would not.
  trap - INT QUIT
  [ -z "$PLUGIN_CLIENT_CERT" ] || PLUGIN_CLIENT_CERT=$tfwire_certificate
  [ -n "$PLUGIN_UNIX_SOCKET_DIR" ] || export PLUGIN_UNIX_SOCKET_DIR="$tfwire_dir"
  tfwire_exec "$@" >>"$tfwire_files.stdout" 2>>"$tfwire_stderr"
}
# A background command gets /dev/null for stdin unless that is redirected. Only bash needs no other descriptor for it.
if [ -n "$BASH_VERSION" ]; then
  (tfwire_exec_provider "$@") <&0 &
else
  { (tfwire_exec_provider "$@") <&9 9<&- & } 9<&0
fi
tfwire_child=$!

# 5. Hand the launch to the recorder. `readLaunchFile` in launch-file.ts reads these fields.

tfwire_write_launch_files() {
  printf '%s\0' "$tfwire_session" "$tfwire_provider" "$tfwire_binary" "$tfwire_version" \
    $PPID $tfwire_child "$tfwire_curve" "$PLUGIN_CLIENT_CERT" can-restart >"$tfwire_files.launch" &&
    echo $tfwire_child >"$tfwire_files.provider"
} 2>/dev/null

if ! tfwire_write_launch_files; then
  kill -KILL $tfwire_child
  tfwire_run_missed "$@"
fi
tfwire_report start $$
# If the recorder died a moment ago, nothing would ever pass the handshake on.
if ! tfwire_recorder_is_alive; then
  kill -KILL $tfwire_child
  tfwire_run_unrecorded "$@"
fi

# 6. Wait for the provider. A `wait` that a signal cuts short returns a status above 128, and is repeated.

while :; do
  tfwire_interrupted=
  wait $tfwire_child 2>/dev/null
  tfwire_status=$?
  [ $tfwire_status -gt 128 ] || break
  # When signals come close together, bash can cut `wait` short before it has run the trap. The provider then still lives.
  [ -n "$tfwire_interrupted" ] || kill -0 $tfwire_child 2>/dev/null || break
done
# bash loses the status, and gives -1, if one signal kills the provider and interrupts `wait` in the same moment.
[ $tfwire_status -ge 0 ] || tfwire_status=$tfwire_signal_status
[ -z "$tfwire_tee" ] || wait $tfwire_tee
# A recorder that declined the launch, or was dying, has had the provider killed. Core has seen nothing, so start again.
if [ -z "$tfwire_sent_handshake" ]; then
  [ ! -e "$tfwire_files.declined" ] || tfwire_exec "$@"
  if [ $tfwire_status -eq 137 ] && [ -e "$tfwire_dir/gone" ]; then tfwire_run_unrecorded "$@"; fi
fi
tfwire_report exit $$ $tfwire_status

# 7. Give core what it needs for its error message: a panic, and the output of a provider that gave no handshake.

if [ $tfwire_status -ne 0 ] && [ -z "$tfwire_tee" ]; then
  command -p tail -c 1048576 "$tfwire_files.stderr" 2>/dev/null | LC_ALL=C command -p grep -av '^{' >&2
fi
[ -n "$tfwire_sent_handshake" ] || command -p head -c 65536 "$tfwire_files.stdout" 2>/dev/null
tfwire_report "done" $$
exit $tfwire_status
