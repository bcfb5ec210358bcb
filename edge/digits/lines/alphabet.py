"""The line reader's classes. The ten digits come first, so a digit's class is its value."""

import string

from edge.digits.view import HIDDEN, ICON

PUNCTUATION = ".,-:"
GAP = " "  # between two numbers or words
SIGNS = "%/°+=()$€£#²³µΩ"
ALPHABET = string.digits + PUNCTUATION + HIDDEN + GAP + ICON + SIGNS + string.ascii_letters
BLANK = len(ALPHABET)  # CTC's "nothing new here"
LETTERINGS = ("segments", "hand", "wheels")  # what the reader says a character is made of, unless it is print
