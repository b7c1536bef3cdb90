# Completion for fish. The program itself knows its commands, options and values.
complete -c locusfit -a '(locusfit --complete (commandline -cp | string join " ") 2>/dev/null)'
