# shellcheck shell=sh
#
# The start of each script that runs Node between the user and their command: `tfwire` itself, and the PATH wrappers.
# As Node starts, it stops ignoring signals, hides its descriptors from children and raises its limit on open files.
# This notes them first, in variables that inheritance.ts reads. scripts/bundle.ts puts this text inside a JavaScript
# comment, so it must never have a star followed by a slash.

# As /bin/sh, bash takes its options from an exported SHELLOPTS.
set +aefuvx

# A shell cannot trap a signal that was ignored when it started, so a signal that runs no trap is an ignored one.
TFWIRE_IGNORED_SIGNALS=
for tfwire_signal in HUP INT QUIT TERM PIPE ALRM USR1 USR2 XCPU XFSZ TSTP TTIN TTOU; do
  tfwire_trapped=
  trap 'tfwire_trapped=1' $tfwire_signal
  kill -s $tfwire_signal $$
  [ -n "$tfwire_trapped" ] || TFWIRE_IGNORED_SIGNALS="$TFWIRE_IGNORED_SIGNALS $tfwire_signal"
  # If the signal is blocked, it is still pending and would kill Node. Ignoring it for a moment discards it.
  trap '' $tfwire_signal
  trap - $tfwire_signal
done

# The list also has two descriptors of the shell's own: one for the listing, which is closed by now, and this script.
TFWIRE_DESCRIPTORS=
tfwire_needed_files=32
for tfwire_path in /dev/fd/[0-9]*; do
  # shellcheck disable=SC3013
  if [ -e "$tfwire_path" ] && ! [ "$tfwire_path" -ef "$0" ]; then
    TFWIRE_DESCRIPTORS="$TFWIRE_DESCRIPTORS ${tfwire_path#/dev/fd/}"
    tfwire_needed_files=$((tfwire_needed_files + 1))
  fi
done

# shellcheck disable=SC3045
TFWIRE_FILE_LIMITS=$(ulimit -Sn && ulimit -Hn)

# dash drops variables with names like TF_VAR_my-var, and bash replaces SHELLOPTS and BASHOPTS with its own options.
# Linux still has the environment that the shell was given.
TFWIRE_CHANGED_VARIABLES=
if [ -r /proc/$$/environ ]; then
  tfwire_changed='^([0-9]|[^=]*[^=A-Za-z0-9_][^=]*=|SHELLOPTS=|BASHOPTS=)'
  TFWIRE_CHANGED_VARIABLES=$(LC_ALL=C command -p grep -zE "$tfwire_changed" /proc/$$/environ | command -p base64)
fi 2>/dev/null

export TFWIRE_IGNORED_SIGNALS TFWIRE_DESCRIPTORS TFWIRE_FILE_LIMITS TFWIRE_CHANGED_VARIABLES

# Under a very low limit Node crashes as it starts, though core may work. The rest of the script checks this variable.
tfwire_too_few_files=
tfwire_hard_limit=${TFWIRE_FILE_LIMITS##*[!0-9]}
if [ -n "$tfwire_hard_limit" ] && [ "$tfwire_hard_limit" -lt $tfwire_needed_files ]; then
  tfwire_too_few_files="ulimit -n is $tfwire_hard_limit, and tfwire needs at least $tfwire_needed_files open files"
fi
