# shellcheck shell=bash
# bash completion. `clscope --complete WORDS` lists what can stand for the last word.

_clscope() {
    local current=${COMP_WORDS[COMP_CWORD]} word words=()
    # bash makes three words of --option=value.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == = ]] || words+=("$word")
    done
    [[ $current == = ]] && current=
    COMPREPLY=()
    while IFS= read -r word; do
        if [[ $word == '<files>' ]]; then
            compopt -o filenames 2>/dev/null
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
        elif [[ $word == "$current"* ]]; then
            COMPREPLY+=("$(printf %q "$word")")
        fi
    done < <("${COMP_WORDS[0]/#\~/$HOME}" --complete "${words[@]}" "$current" 2>/dev/null)
}

complete -F _clscope clscope
