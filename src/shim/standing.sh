# shellcheck shell=sh disable=SC2154
#
# The start of a standing shim, which shim.sh follows. It finds the provider and starts a recorder. Core runs it in
# every directory, also long after `tfwire wrap`, so it needs nothing but a shell in order to run the provider.
#
# Besides those that shim.sh lists, tfwire sets these variables:
#
#   tfwire_node, tfwire_main, tfwire_recording    how to start a recorder, and where that writes
#   tfwire_key                                    a random part of the name of that recorder's directory
#   tfwire_platform                               this machine's platform, such as linux_amd64
#
# tfwire_binary is empty unless the user chose a build.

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

# Runs a recorder until core exits. If it fails, this tells the other shims, and removes the directory afterwards.
tfwire_run_recorder() {
  (NODE_EXTRA_CA_CERTS='' NODE_OPTIONS='' exec "$tfwire_node" "$tfwire_main" "$tfwire_dir" "$tfwire_recording" $PPID) && return
  true >"$tfwire_dir/gone"
  while kill -0 $PPID; do command -p sleep 0.1; done
  command -p rm -rf "$tfwire_dir"
}

# Any other build could upgrade this directory's state past the one that it is meant for. Core quotes the line below.
if [ -z "$tfwire_binary" ]; then
  tfwire_read_lock_file
  if [ -z "$tfwire_version" ] || ! tfwire_find_binary; then
    echo "tfwire wrap overrides $tfwire_provider, and this directory has no build of it that its lock file names." \
      "Run \`tfwire unwrap\` and then init, or run init under \`tfwire run\`."
    exit 1
  fi
fi

if [ -z "$TF_PLUGIN_MAGIC_COOKIE" ]; then
  # shim.sh runs a provider that core did not start, without a recorder.
  :
elif [ -n "$TFWIRE_SESSION" ] && [ "${tfwire_provider%%/*}" = provisioner ]; then
  # `tfwire run` has shims of its own for providers. It cannot override a provisioner, so that shim joins its session.
  tfwire_dir=${TFWIRE_SESSION%/*}
  tfwire_session=${TFWIRE_SESSION##*/}
elif [ ! -d "${tfwire_recording%/*}/" ]; then
  tfwire_reason="${tfwire_recording%/*} is gone (\`tfwire unwrap\` ends this notice)"
else
  tfwire_dir=/tmp/tfwire-$tfwire_key-$PPID
  # Only one of core's shims can make the directory. The recorder must not hold core's pipes, or core would hang.
  if command -p mkdir -m 700 "$tfwire_dir" 2>/dev/null; then
    (tfwire_run_recorder) </dev/null >/dev/null 2>&1 &
  elif [ ! -e "$tfwire_dir" ]; then
    tfwire_reason="no directory can be made in /tmp"
  fi
fi
