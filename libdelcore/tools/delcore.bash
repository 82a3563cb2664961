# Completion for delcore. Commands and options come from its --help, so they are never stale.

_delcore() {
    local command=("$1") word help words
    local current=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}

    COMPREPLY=()
    help=$(LC_ALL=C "${command[@]}" --help 2>/dev/null) || return
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $help == "Usage: "*COMMAND* ]] || break
        [[ $help == *$'\n'"  $word "* ]] || return
        command+=("$word")
        help=$(LC_ALL=C "${command[@]}" --help 2>/dev/null)
    done

    # Bash makes a word of the equals sign.
    if [[ $current == = ]]; then
        current=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if [[ $help == "Usage: "*COMMAND* ]]; then
        words="$(sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p' <<<"$help") --help"
    elif [[ $option == --backend ]]; then
        words='auto dsp emulator cpu'
    elif [[ $option == --format ]]; then
        words=$(grep -e --format= <<<"$help" | grep -owE 'text|json|vcd|prometheus')
    elif [[ ${command[1]} == emulate && $current != -* && $option =~ ^(emulate|--)$ ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
        return
    elif [[ $current == -* ]]; then
        words=$(sed -n 's/^  \(-., \)\{0,1\}\(--[a-z0-9-]*\).*/\2/p' <<<"$help")
    else
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _delcore delcore
