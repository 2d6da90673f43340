## A person's copy

own-copy = A copy of your data
own-copy-opening = This is what the log holds about the user { $user }, as the rules let that user see it. It leaves out what is other people’s, and what the rules withhold; you can ask those who answer for the decisions about that.
own-copy-empty = The log holds nothing that the user { $user } is shown.
own-copy-unsearched = { $n ->
    [one] The log has one more area, which this copy does not cover.
   *[other] The log has { $count } more areas, which this copy does not cover.
}
own-copy-held = What { $name } holds
