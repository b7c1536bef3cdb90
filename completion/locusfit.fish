# Completion for fish. The program itself knows its commands, options and values.
function __locusfit_words
    locusfit --complete (commandline -cp | string join " ") 2>/dev/null
end
complete -c locusfit -n '__locusfit_words | string length -q' --no-files -a '(__locusfit_words)'
