"""The line reader's classes. The ten digits come first, so a digit's class is its value."""

LETTERS = "x"  # a run of letters, or anything else that makes a word
SMUDGE = "?"  # a digit that is hidden, cut off or half faded
GAP = " "  # the space between a number and its neighbour
ALPHABET = "0123456789.,-:" + LETTERS + SMUDGE + GAP
BLANK = len(ALPHABET)  # CTC's "nothing new here"
