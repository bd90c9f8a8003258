# shellcheck shell=sh disable=SC2154
#
# The shell half of the `tfwire` command. It comes after src/host/inherit.sh, and has Node run the same file.

[ -n "$tfwire_too_few_files" ] || exec node "$0" "$@"

if [ "$1" != run ]; then
  echo "tfwire: $tfwire_too_few_files" >&2
  exit 2
fi

# Node cannot start, so the command runs by itself. It comes after the options of `run`.
shift
while :; do
  case $1 in
    --) shift && break ;;
    --provider | --provider=*)
      echo "tfwire: --provider cannot work: $tfwire_too_few_files" >&2
      exit 125
      ;;
    --db | --only | --not-secret) shift 2 ;;
    -*) shift ;;
    *) break ;;
  esac
done
echo "tfwire: this command is not recorded: $tfwire_too_few_files" >&2
unset TFWIRE_IGNORED_SIGNALS TFWIRE_DESCRIPTORS TFWIRE_FILE_LIMITS TFWIRE_CHANGED_VARIABLES
exec "$@"
