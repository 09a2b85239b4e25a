"""An assignment as a paper exam, with a version for each seat."""
