#!/bin/sh
# shellcheck disable=SC2154
#
# The shim: what core runs in place of a provider. It starts the real provider as its own child, so that the working
# directory, the environment and the process group are the ones that core meant, and has a recorder proxy the traffic.
#
# tfwire writes a copy of this script for each provider, with these variables set above this comment:
#
#   tfwire_provider, tfwire_binary, tfwire_version    which provider this is
#   tfwire_session                                    which of the recorder's sessions its launches belong to
#   tfwire_curve                                      which of the recorder's certificates the provider is given
#   tfwire_dir                                        the directory of a running recorder; empty in a standing shim
#   tfwire_node, tfwire_main, tfwire_recording        how a standing shim starts a recorder, and where that writes
#   tfwire_key                                        a random part of the name of that recorder's directory
#
# Every variable has that prefix, because assigning to one that core exported would change it for the provider.
#
# The shim and the recorder share these files in the recorder's directory. PID is the shim's.
#
#   ready          the recorder's pid and certificates, as shell code; it appears once `control` exists
#   gone           there will be no recorder, or there no longer is one
#   control        a FIFO on which the shim reports `start PID`, `exit PID STATUS` and `done PID`
#   PID.launch     what was launched, as fields that each end in a NUL
#   PID.provider   the provider's pid, so that it can be killed if the recorder dies
#   PID.stdout     the provider's output, with its handshake line
#   PID.stderr     the provider's log
#   PID.handshake  the handshake line for core, which names the recorder's socket; SIGUSR1 says that it is there

# Without core's cookie, somebody is starting the provider by hand, perhaps with -debug.
[ -n "$TF_PLUGIN_MAGIC_COOKIE" ] || exec "$tfwire_binary" "$@"

# Core hides a provider's stderr, so the warning goes to the terminal, if there is one.
tfwire_run_unrecorded() {
  printf 'tfwire: no recorder is running, so %s is not recorded\n' "$tfwire_provider" 2>/dev/null >/dev/tty
  exec "$tfwire_binary" "$@"
}

tfwire_recorder_is_alive() {
  [ ! -e "$tfwire_dir/gone" ] && kill -0 "$tfwire_recorder" 2>/dev/null
}

# The FIFO is opened for reading too, so that this never blocks.
tfwire_report() {
  echo "$@" 1<>"$tfwire_dir/control"
} 2>/dev/null

# Runs a recorder until core exits. If it fails, this tells the other shims, and removes the directory afterwards.
tfwire_run_recorder() {
  (NODE_EXTRA_CA_CERTS='' NODE_OPTIONS='' exec "$tfwire_node" "$tfwire_main" "$tfwire_dir" "$tfwire_recording" $PPID) && return
  : >"$tfwire_dir/gone"
  while kill -0 $PPID; do command -p sleep 0.1; done
  command -p rm -rf "$tfwire_dir"
}

# 1. A standing shim finds or starts the recorder of this core command.

if [ -z "$tfwire_dir" ]; then
  if [ -n "$TFWIRE_SESSION" ] && [ "${tfwire_provider%%/*}" = provisioner ]; then
    # `tfwire run` has shims of its own for providers. It cannot override a provisioner, so that shim joins its session.
    tfwire_dir=${TFWIRE_SESSION%/*}
    tfwire_session=${TFWIRE_SESSION##*/}
  else
    tfwire_dir=/tmp/tfwire-$tfwire_key-$PPID
    # Only one of core's shims can make the directory. The recorder must not hold core's pipes, or core would hang.
    if command -p mkdir -m 700 "$tfwire_dir" 2>/dev/null; then
      (tfwire_run_recorder) </dev/null >/dev/null 2>&1 &
    fi
  fi
fi

# 2. Wait for the recorder, for about ten seconds at most. Without one, the provider runs as it would have.

tfwire_tries=0
while [ ! -f "$tfwire_dir/ready" ] && [ -d "$tfwire_dir" ] && [ ! -e "$tfwire_dir/gone" ] && [ $tfwire_tries -lt 2000 ]; do
  tfwire_tries=$((tfwire_tries + 1))
  command -p sleep 0.004
done
# `ready` is run as code, so it must be in a directory of this user's own.
if [ ! -O "$tfwire_dir" ] || [ -h "$tfwire_dir" ] || [ ! -f "$tfwire_dir/ready" ]; then
  tfwire_run_unrecorded "$@"
fi
# shellcheck source=/dev/null
. "$tfwire_dir/ready"
tfwire_files=$tfwire_dir/$$
# The write shows whether the disk has room for the files below.
if ! tfwire_recorder_is_alive || ! echo 2>/dev/null >"$tfwire_files.launch"; then
  tfwire_run_unrecorded "$@"
fi

# 3. Handle signals. Providers ignore Ctrl-C, so the shim does too. Each trap notes that it has cut `wait` short.

tfwire_child=
tfwire_sent_handshake=
tfwire_send_handshake() {
  tfwire_sent_handshake=1
  IFS= read -r tfwire_line <"$tfwire_files.handshake"
  printf '%s\n' "$tfwire_line"
}
trap 'tfwire_interrupted=1' INT QUIT
trap 'tfwire_interrupted=1; kill -TERM $tfwire_child 2>/dev/null' TERM
trap 'tfwire_interrupted=1; kill -HUP $tfwire_child 2>/dev/null' HUP
trap 'tfwire_interrupted=1; tfwire_send_handshake' USR1

# 4. Start the provider. Unless core is logging, it would only parse the provider's log and drop it, so it gets none.

tfwire_tee=
tfwire_stderr=$tfwire_files.stderr
if [ -n "$TF_LOG$TF_LOG_PROVIDER" ] && command -p mkfifo "$tfwire_files.pipe"; then
  (
    trap '' TERM HUP
    PATH=$PATH:/usr/bin:/bin
    exec tee -a "$tfwire_files.stderr"
  ) <"$tfwire_files.pipe" >&2 &
  tfwire_tee=$!
  tfwire_stderr=$tfwire_files.pipe
fi

# A background command gets /dev/null for stdin, so core's is passed to it as descriptor 3.
{
  (
    [ -z "$PLUGIN_CLIENT_CERT" ] || PLUGIN_CLIENT_CERT=$tfwire_certificate
    [ -n "$PLUGIN_UNIX_SOCKET_DIR" ] || export PLUGIN_UNIX_SOCKET_DIR="$tfwire_dir"
    exec "$tfwire_binary" "$@"
  ) <&3 3<&- >>"$tfwire_files.stdout" 2>>"$tfwire_stderr" &
} 3<&0
tfwire_child=$!

# 5. Hand the launch to the recorder. `readLaunchFile` in launch-file.ts reads these fields.

echo $tfwire_child >"$tfwire_files.provider"
printf '%s\0' "$tfwire_session" "$tfwire_provider" "$tfwire_binary" "$tfwire_version" \
  $PPID $tfwire_child "$tfwire_curve" "$PLUGIN_CLIENT_CERT" >"$tfwire_files.launch"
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
  if [ -z "$tfwire_interrupted" ] || [ $tfwire_status -le 128 ]; then break; fi
done
[ -z "$tfwire_tee" ] || wait $tfwire_tee
# A recorder that was dying during step 5 has had the provider killed. Core has seen nothing yet, so start it again.
if [ -z "$tfwire_sent_handshake" ] && [ $tfwire_status -eq 137 ] && [ -e "$tfwire_dir/gone" ]; then
  tfwire_run_unrecorded "$@"
fi
tfwire_report exit $$ $tfwire_status

# 7. Give core what it needs for its error message: a panic, and the output of a provider that gave no handshake.

if [ $tfwire_status -ne 0 ] && [ -z "$tfwire_tee" ]; then
  command -p tail -c 1048576 "$tfwire_files.stderr" 2>/dev/null | LC_ALL=C command -p grep -av '^{' >&2
fi
[ -n "$tfwire_sent_handshake" ] || command -p head -c 65536 "$tfwire_files.stdout" 2>/dev/null
tfwire_report "done" $$
exit $tfwire_status
