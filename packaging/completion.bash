# shellcheck shell=bash
# Completes from the program's own help, so it is never out of date. In zsh, run bashcompinit first.

_vidette() {
  local word=${COMP_WORDS[COMP_CWORD]} command=("${COMP_WORDS[0]}") help known earlier
  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}" ""; do
    help=$("${command[@]}" --help 2>/dev/null)
    known=$(sed -En '/^(SUBCOMMANDS|Subcommands):/,$ s/^  ([a-z][a-z-]*).*/\1/p' <<<"$help")
    [[ -n $earlier ]] || break
    grep -qxF -- "$earlier" <<<"$known" || break
    command+=("$earlier")
  done
  if [[ $word == -* ]]; then
    known=$(grep -E '^ {2,10}-' <<<"$help" | grep -oE -- '--[a-z][a-z-]*' | sort -u)
  fi
  # shellcheck disable=SC2207  # The words have no spaces, and zsh has no mapfile.
  COMPREPLY=($(compgen -W "$known" -- "$word"))
}

complete -o default -F _vidette vidette
