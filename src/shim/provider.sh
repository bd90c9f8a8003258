# shellcheck shell=sh disable=SC2154
#
# The first part of every shim. It has the functions that run a provider, and that find the one of this directory.
# tfwire sets tfwire_platform to this machine's platform, such as linux_amd64. shim.sh lists the other variables.

# bash replaces SHELLOPTS and BASHOPTS with its own options, and a script that the provider runs would take those over.
tfwire_shell_options=

# Succeeds if bash was started with one of them in its environment.
tfwire_inherited_shell_options() {
  # shellcheck disable=SC3044
  compgen -e SHELLOPTS || compgen -e BASHOPTS
} >/dev/null 2>&1

# Reading the original environment takes some milliseconds, so it is done only when there is something to find.
if [ -n "$BASH_VERSION" ] && [ -r /proc/$$/environ ] && tfwire_inherited_shell_options; then
  # shellcheck disable=SC3045
  while IFS= read -r -d '' tfwire_line; do
    case $tfwire_line in SHELLOPTS=* | BASHOPTS=*) tfwire_shell_options="$tfwire_shell_options $tfwire_line" ;; esac
  done </proc/$$/environ
fi

# Replaces this shell with the provider.
tfwire_exec() {
  # shellcheck disable=SC2086
  [ -z "$tfwire_shell_options" ] || exec /usr/bin/env $tfwire_shell_options "$tfwire_binary" "$@"
  exec "$tfwire_binary" "$@"
}

# Sets tfwire_version to the version that this directory's lock file selects. Core has parsed the file already.
tfwire_read_lock_file() {
  tfwire_version=
  tfwire_in_block=
  tfwire_in_comment=
  while read -r tfwire_line || [ -n "$tfwire_line" ]; do
    case $tfwire_in_comment$tfwire_line in
      yes*'*/'* | '/*'*'*/'*) tfwire_in_comment= ;;
      yes* | '#'* | //*) ;;
      '/*'*) tfwire_in_comment=yes ;;
      *provider*\""$tfwire_provider"\"*) tfwire_in_block=yes ;;
      provider*) tfwire_in_block= ;;
      version*\"*\"*)
        tfwire_line=${tfwire_line#*\"}
        [ -z "$tfwire_in_block" ] || tfwire_version=${tfwire_line%%\"*}
        ;;
    esac
  done <.terraform.lock.hcl
} 2>/dev/null

# Sets tfwire_binary to the file that core would run for that version. Core's platform may differ from tfwire's.
tfwire_find_binary() {
  tfwire_packages=${TF_DATA_DIR:-.terraform}/providers/$tfwire_provider/$tfwire_version
  case $tfwire_packages in /*) ;; *) tfwire_packages=$PWD/$tfwire_packages ;; esac
  tfwire_name=terraform-provider-${tfwire_provider##*/}
  for tfwire_package in "$tfwire_packages/$tfwire_platform" "$tfwire_packages"/*; do
    for tfwire_binary in "$tfwire_package/$tfwire_name" "$tfwire_package/$tfwire_name"[._]*; do
      [ ! -f "$tfwire_binary" ] || return 0
    done
  done
  return 1
}

# Chooses the build that this directory's lock file names. Any other could upgrade the state past the version that it is
# meant for, so without that one the shim fails. Core quotes its message, which ends with the advice in $1.
tfwire_use_locked_build() {
  tfwire_read_lock_file
  if [ -z "$tfwire_version" ] || ! tfwire_find_binary; then
    echo "tfwire overrides $tfwire_provider, and this directory has no build of it that its lock file names. $1"
    exit 1
  fi
}
