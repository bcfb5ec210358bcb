"""Reading digit by digit: blobs, glyph classifiers and grouping."""
