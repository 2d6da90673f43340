## In the case

case-message = { $writer ->
    [you] You wrote a message.
    [reviewer] A reviewer wrote a message.
   *[party] A message was sent to the reviewers.
}
case-attached = Attached: { $name } ({ $size } kB).
case-lodged = { $for ->
    [you] A review was requested on your behalf.
   *[other] A review was requested on someone’s behalf.
}
case-corrected = A reviewer corrected what the request was decided on.
case-corrected-value = { $how ->
    [supplied] { $label }: { $new }. It had been missing.
    [removed] { $label }: removed. It had been { $old }.
    [hidden] { $label }: { $new }.
   *[changed] { $label }: { $new }, in place of { $old }.
}
case-proposed = { $fate ->
    [replaced] A reviewer proposed a correction. It was replaced by a later one, and never took effect.
    [declined] A reviewer proposed a correction. It was not accepted, and never took effect.
   *[waiting] A reviewer proposed a correction. It takes effect only if a second reviewer confirms it.
}
case-proposed-value = { $how ->
    [supplied] { $label }: { $new } was proposed for the missing value.
    [removed] { $label }: it was proposed to remove { $old }.
    [hidden] { $label }, as proposed: { $new }.
   *[changed] { $label }: { $new } was proposed, in place of { $old }.
}
casework = { $kind ->
    [message] A message was written about { $target }.
   *[correction] A reviewer proposed a correction to the inputs of { $target }.
}

## Writing

message-label = Write to the reviewer
message-hint = Only you, reviewers and auditors can read it. The answer will appear on this page.
message-send = Send the message
message-files = Attach files, if you wish
message-files-limit = Up to 3 files, of 2 MB each and 4 MB together.
message-files-refused = { $name } was not attached: it is empty, or over the limit.
message-file-lost = { $name } is no longer attached, because the page was loaded again. Choose it again to send it.
message-file-remove = Remove { $name }
message-too-late = No more can be sent in this case, so this was not sent. Copy your text, and reload to see how it stands.
file-save = Save { $name }
file-altered = This is not the file that was logged, so it was not saved.
