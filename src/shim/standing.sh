# shellcheck shell=sh disable=SC2154
#
# The part of a standing shim between provider.sh and shim.sh. It chooses the provider and starts a recorder. Core runs
# it in every directory, also long after `tfwire wrap`, so it needs nothing but a shell in order to run the provider.
#
# Besides those that shim.sh lists, tfwire sets these variables:
#
#   tfwire_node, tfwire_main, tfwire_recording    how to start a recorder, and where that writes
#   tfwire_key                                    a random part of the name of that recorder's directory
#
# tfwire_binary is empty unless the user chose a build.

# Runs a recorder until core exits. If it fails, this tells the other shims, and removes the directory afterwards.
tfwire_run_recorder() {
  (NODE_EXTRA_CA_CERTS='' NODE_OPTIONS='' exec "$tfwire_node" "$tfwire_main" "$tfwire_dir" "$tfwire_recording" $PPID) && return
  true >"$tfwire_dir/gone"
  while kill -0 $PPID; do command -p sleep 0.1; done
  command -p rm -rf "$tfwire_dir"
}

[ -n "$tfwire_binary" ] || tfwire_use_locked_build "Run \`tfwire unwrap\` and then init, or run init under \`tfwire run\`."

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
