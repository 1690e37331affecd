"""One reader for each kind of file. Each yields `RawRecord`s."""
