# Reads `shaped --help` and then each command's help; writes the text that `kind` names.

/^Usage: shaped [a-z]/ {
    command[++commands] = $3
    usage[commands] = substr($0, length("Usage: ") + 1)
    getline
    summary[commands] = substr($0, 3)
}

# One space after an option's name leads to its argument, and more to its help.
commands && /^  --/ {
    at = commands SUBSEP (++options[commands])
    name[at] = substr($1, 3)
    argument[at] = $0 ~ /^  --[^ ]+ [^ ]/ ? $2 : ""
    help[at] = $0
    sub(argument[at] == "" ? "^ *[^ ]+ +" : "^ *[^ ]+ [^ ]+ +", "", help[at])
    takes_file[at] = argument[at] ~ /^(FILE|OUT|PATH)$/
    if (argument[at] ~ /^(FORMAT|LANGUAGE)$/ && match(help[at], /[a-z]+(, [a-z]+)*,? or [a-z]+/)) {
        choices[at] = substr(help[at], RSTART, RLENGTH)
        gsub(/,| or/, "", choices[at])
    }
}

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "", text)
    return "\\&" text
}

function write_man(    c, o, at, seen) {
    print ".TH SHAPED 1 \"\" \"" version "\""
    print ".SH NAME\nshaped \\- exact symbolic shapes for ML and kernel graphs"
    print ".SH SYNOPSIS\n.B shaped\n.I COMMAND\n[\\fIOPTION\\fR]... [\\fIFILE\\fR]"
    print ".SH DESCRIPTION\nReads an ONNX model, MLIR text or a JSON graph, and gives every value's shape as a"
    print "formula, what the graph requires, and which ops are safe to speculate."
    print "\\fIFILE\\fR is .json, .onnx, .mlir or .ttgir, or \\- for standard input.\n.SH COMMANDS"
    for (c = 1; c <= commands; c++) {
        print ".SS " roff(usage[c]) "\n" roff(summary[c])
        seen = ""
        for (o = 1; o <= options[c]; o++) {
            at = c SUBSEP o
            if ((name[at], help[at]) in described)
                seen = seen (seen == "" ? "" : ", ") "--" name[at]
            else
                print ".TP\n\\fB" roff("--" name[at]) "\\fR \\fI" roff(argument[at]) "\\fR\n" roff(help[at])
            described[name[at], help[at]]
        }
        if (seen != "")
            print ".PP\n.na\n.nh\nAs above: " roff(seen) ".\n.hy\n.ad"
    }
    print ".SH EXIT STATUS\n0 with no error, 1 if the graph has errors, 2 for unreadable input or wrong usage."
    print ".SH SEE ALSO\nThe pages in share/doc/shaped, and the schemas and examples in share/shaped."
}

function write_bash(    c, o, at, words, all) {
    print "_shaped() {\n    local words\n    case ${COMP_WORDS[1]}:$3 in"
    for (c = 1; c <= commands; c++) {
        all = all command[c] " "
        words = ""
        for (o = 1; o <= options[c]; o++) {
            at = c SUBSEP o
            words = words " --" name[at]
            if (at in choices)
                print "    " command[c] ":--" name[at] ") words='" choices[at] "' ;;"
        }
        print "    " command[c] ":*) [[ $2 == -* ]] && words='" substr(words, 2) "' ;;"
    }
    print "    esac\n    ((COMP_CWORD == 1)) && words='" all "--help --version'"
    print "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}"
    print "complete -o default -F _shaped shaped"
}

# In single quotes, which zsh and fish read alike.
function quoted(text) {
    gsub(/'/, "'\"'\"'", text)
    return "'" text "'"
}

function zsh_field(text) {
    gsub(/\[|\]|:/, "\\\\&", text)
    return text
}

function zsh_option(at,    action) {
    if (argument[at] == "")
        return "--" name[at] "[" zsh_field(help[at]) "]"
    action = takes_file[at] ? "_files" : at in choices ? "(" choices[at] ")" : " "
    return "*--" name[at] "=[" zsh_field(help[at]) "]:" zsh_field(argument[at]) ":" action
}

function write_zsh(    c, o) {
    print "#compdef shaped\nif ((CURRENT == 2)); then\n    local -a names=("
    for (c = 1; c <= commands; c++)
        print "        " quoted(command[c] ":" summary[c])
    print "    )\n    _describe command names\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in"
    for (c = 1; c <= commands; c++) {
        print command[c] ") _arguments \\"
        for (o = 1; o <= options[c]; o++)
            print "    " quoted(zsh_option(c SUBSEP o)) " \\"
        print "    " (usage[c] ~ /FILE/ ? "'*:file:_files' " : "") ";;"
    }
    print "esac"
}

function write_fish(    c, o, at, value) {
    for (c = 1; c <= commands; c++) {
        print "complete -c shaped -f -n __fish_use_subcommand -a " command[c] " -d " quoted(summary[c])
        for (o = 1; o <= options[c]; o++) {
            at = c SUBSEP o
            value = argument[at] == "" ? "" : takes_file[at] ? " -r" : " -x"
            if (at in choices)
                value = value " -a " quoted(choices[at])
            print "complete -c shaped -n '__fish_seen_subcommand_from " command[c] "' -l " name[at] \
                value " -d " quoted(help[at])
        }
    }
}

END {
    if (kind == "man") write_man()
    if (kind == "bash") write_bash()
    if (kind == "zsh") write_zsh()
    if (kind == "fish") write_fish()
}
