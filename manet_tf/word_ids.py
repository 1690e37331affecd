"""The ids with which every vocabulary begins."""

PAD, UNKNOWN, START, END = range(4)
